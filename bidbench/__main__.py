from bidbench.cli.main import main

main(prog_name="bidbench")
