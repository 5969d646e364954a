// The editor's arithmetic. A form is its weights and its ornament, and a place is the keys to one number.

const MOST = { weights: 100, ornament: 4 }; // the deepest relief is all that a master moves of ornament

export const at = (form, place) => place.reduce((inside, key) => inside[key], form);
export const put = (form, place, value) => { at(form, place.slice(0, -1))[place.at(-1)] = value; };
export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const sum = (values) => values.reduce((total, value) => total + value, 0);

// Relief that is off stays off, and does not count.
const counting = (form, members) => members.filter(({ place }) => place[0] === "weights" || at(form, place));

// See `Master` in web/controls.py.
export function reading({ kind }, members, form) {
  const squares = sum(counting(form, members).map(({ step }) => step ** 2));
  if (!squares) return 0;
  if (kind === "scale") return Math.sqrt(sum(members.map(({ place }) => at(form, place) ** 2)) / squares);
  return sum(members.map(({ place, middle, step }) => (at(form, place) - middle) * step)) / squares;
}

// The form in which a master reads `value`. `pattern` gives the proportions that scaling keeps.
export function withReading(master, members, form, value, pattern) {
  const changed = structuredClone(form), before = reading(master, members, master.kind === "scale" ? pattern : form);
  for (const { place, step } of members) {
    const scaled = before ? at(pattern, place) * value / before : step * value;
    const moved = master.kind === "scale" ? scaled : at(form, place) + step * (value - before);
    put(changed, place, Math.max(-MOST[place[0]], Math.min(MOST[place[0]], Number(moved.toFixed(4)))));
  }
  return changed;
}

// A variation of `base`, with all that was changed or locked since in `form`.
export function merged(variation, base, form, locked) {
  const pick = (theirs, before, now) =>
    Array.isArray(now) ? now.map((one, k) => pick(theirs[k], before[k], one)) : now === before ? theirs : now;
  const part = (name) => form[name].map((set, k) => locked.includes(k) ? set : pick(variation[name][k], base[name][k], set));
  return structuredClone({ weights: part("weights"), ornament: part("ornament") });
}
