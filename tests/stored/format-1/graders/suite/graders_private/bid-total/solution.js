function bidTotalCents(items) {
  return items.reduce((sum, item) => sum + Math.round(item.quantity * item.unitCents), 0);
}
({ code: bidTotalCents.toString() });
