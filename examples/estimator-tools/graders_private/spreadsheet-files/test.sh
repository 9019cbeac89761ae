passed=0
for name in byte_order_mark letter_case credits; do
    python3 -m unittest discover -s "$TESTS" -k "test_$name" && passed=$((passed + 1))
done
echo "$passed/3" > "$SCORE"
[ "$passed" = 3 ]
