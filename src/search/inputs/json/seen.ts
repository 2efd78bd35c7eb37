const SLOTS = 2 ** 21;

/** Remembers texts in a fixed 8 MiB. An old one may be forgotten, which only costs a repeat. */
export function rememberTexts(): (text: string) => boolean {
  const slots = new Int32Array(SLOTS);
  return (text) => {
    // Two 32-bit multiplicative hashes: one picks the slot, and the other is kept in it.
    let [slot, mark] = [0x811c9dc5, text.length];
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      slot = Math.imul(slot ^ code, 0x01000193);
      mark = Math.imul(mark + code, 0x9e3779b1) ^ (mark >>> 15);
    }
    const index = (slot ^ (slot >>> 21)) & (SLOTS - 1);
    const isNew = slots[index] !== (mark | 1);
    slots[index] = mark | 1;
    return isNew;
  };
}
