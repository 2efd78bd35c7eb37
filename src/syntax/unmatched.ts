/** What is left of `items` once each of `keys` has taken away the first item that has that key. */
export function unmatched<Item, Key>(items: Item[], keys: Key[], keyOf: (item: Item) => Key): Item[] {
  const left = new Map<Key, number>();
  for (const key of keys) left.set(key, (left.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const key = keyOf(item);
    const amount = left.get(key) ?? 0;
    left.set(key, amount - 1);
    return amount <= 0;
  });
}
