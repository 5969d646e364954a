// The voting page and the blind test. The page moves on only once the server has stored the vote.

import { byId, complain, element, isReturning, json, keepingUp, kept, loaded, newToken, pause, setProse } from "./page.js";

const AHEAD = 3; // pairs that stand loaded
const SETTLE_MS = 250; // in which a press belongs to the pair before: nobody judges that fast
const PROGRESS_MS = 3000, KEPT_VOTES = 30;
const KEYS = { ArrowLeft: "left", ArrowRight: "right", ArrowDown: "tie", ArrowUp: "closer", z: "undo", Z: "undo", Backspace: "undo" };

const round = Number(byId("booth").dataset.round); // 0 unless this is the blind test
const choices = ["left", "right", "tie"].map(byId);
const waiting = [], cast = [];
// The first outlasts the tab and the server, and the second a reload.
const unsent = kept("localStorage", "unsent"), sitting = kept("sessionStorage", round ? "round" : "votes");
let shown, shownAt, refilling, isOpen = false, isSaving = false, count = null, others = 0, changes = 0;
let voter = localStorage.getItem("voter") ?? "";

function setOpen(open) {
  isOpen = open;
  for (const button of choices) button.setAttribute("aria-disabled", !open);
  byId("undo").disabled = !canUndo();
}

// Only the last vote, and only by whoever cast it: a phone may have changed hands since.
const isSameVoter = (name) => name.toLowerCase() === voter.toLowerCase();
const isOver = () => round > 0 && cast.length === round;
const canUndo = () => isOpen && cast.length > 0 && isSameVoter(cast.at(-1).vote.voter);

// Repeats until it works. The voter decides when, and the page stays where it is.
async function insisting(failure, action) {
  for (;;) {
    try {
      return await action();
    } catch (error) {
      const advice = error.cause ? "" : " It may be restarting, so wait a moment.";
      await complain(`${failure} ${error.message}${advice}`, "Try again");
    }
  }
}

function remember(ahead) {
  const plain = ({ images, enlarged, ...pair }) => pair;
  const votes = cast.slice(-Math.max(KEPT_VOTES, round)).map(({ vote, pair }) => ({ vote, pair: plain(pair) }));
  sitting.set({ cast: votes, ahead: round ? ahead.map(plain) : [] });
}

// A vote that the server refuses for what it is would block all later ones, and is dropped.
async function send(vote) {
  await json("/api/votes", vote).catch((error) => { if (![400, 422].includes(error.cause) || isSaving) throw error; });
  unsent.set((unsent.get() ?? []).filter(({ id }) => id !== vote.id));
}

const withImages = async (pair) => ({ ...pair, images: await Promise.all(pair.pictures.map(loaded)) });

// Close-ups and large pictures are drawn on demand, so voting never waits for them. They come two at
// a time, both sides together, which leaves the browser's other connections free for votes.
const enlarge = keepingUp(async () => {
  const wanted = [shown, ...waiting.slice(0, AHEAD)].flatMap((pair) => ["close", "large"].map((kind) => ({ pair, kind })));
  const { pair, kind } = wanted.find(({ pair, kind }) => pair?.[kind] && !pair.enlarged?.[kind]) ?? {};
  if (!pair) return;
  // One that fails is left out: the stored picture is enough to vote on.
  const images = await Promise.all(pair[kind].map(loaded)).catch(() => []);
  pair.enlarged = { ...pair.enlarged, [kind]: images };
  if (pair === shown) showImages();
  enlarge();
});

function showImages() {
  for (const [k, side] of ["left", "right"].entries()) {
    const { large, close } = shown.enlarged ?? {};
    close?.[k]?.classList.add("close-up");
    byId(side).replaceChildren(large?.[k] ?? shown.images[k], ...close?.slice(k, k + 1) ?? []);
  }
}

function lookCloser() {
  byId("closer")?.setAttribute("aria-pressed", byId("booth").classList.toggle("closer"));
}

function refill() {
  refilling ??= (round ? loadRound() : loadPairs()).finally(() => { refilling = null; enlarge(); });
  return refilling;
}

async function loadPairs() {
  const pairs = await json("/api/questions");
  const results = await Promise.allSettled(pairs.map(async (pair) => { waiting.push(await withImages(pair)); }));
  if (results.every((one) => one.reason)) throw results[0].reason;
}

// All of a round's pairs come at once, so that they test one job even if another ends meanwhile.
async function loadRound() {
  const given = await json("/api/blind/round");
  if (!given) return pause(1000);
  waiting.push(...await Promise.all(given.pairs.map((pair) => withImages({ ...pair, round: given.round }))));
}

async function showNext() {
  while (!waiting.length) await insisting("The next pair did not arrive.", refill);
  shown = waiting.shift();
  if (!shown.images) shown = await insisting("The pair did not arrive.", () => withImages(shown));
  remember([shown, ...waiting]);
  showImages();
  enlarge();
  for (const button of choices) button.classList.remove("chosen");
  shownAt = performance.now();
  if (round) setProse(byId("advice"), "One of each pair was found by search, and one is a favourite from the library.");
  showCount();
  // A failure here is met again, and shown, when the pairs run out.
  if (!round && waiting.length < AHEAD) refill().catch(() => {});
  await pause(SETTLE_MS);
  setOpen(true);
}

async function save(failure, action, body, change) {
  setOpen(false);
  isSaving = true;
  changes++;
  await insisting(failure, () => action(body));
  isSaving = false;
  if (count !== null && isSameVoter(body.voter)) count += change;
}

async function choose(winner) {
  byId("voter").blur(); // which takes up a name just typed: on some phones a tap leaves the focus there
  if (!isOpen || isOver()) return;
  // A retry sends the same id, so a vote whose answer was lost counts once.
  const id = newToken("v");
  const { left, right, source } = shown, response_ms = Math.round(performance.now() - shownAt);
  const vote = { id, left, right, winner, voter, source, response_ms, round: shown.round };
  byId(winner).classList.add("chosen");
  const isKept = unsent.set([...unsent.get() ?? [], vote]);
  cast.push({ vote, pair: shown });
  remember(waiting);
  await save(`Your vote is not saved yet${isKept ? ", but this browser keeps it until it is" : ""}.`, send, vote, 1);
  await (isOver() ? showResult() : showNext());
}

async function undo() {
  byId("voter").blur();
  if (!canUndo()) return;
  const { vote, pair } = cast.at(-1), wasOver = isOver();
  await save("Your vote is not taken back yet.", (body) => json("/api/undo", body), { id: vote.id, voter: vote.voter }, -1);
  cast.pop();
  waiting.unshift(pair, ...wasOver ? [] : [shown]);
  if (wasOver) [byId("booth").hidden, byId("result").hidden] = [false, true];
  await showNext();
}

async function showResult() {
  const address = `/api/blind/result?round=${cast.at(-1).vote.round.id}`;
  const { phrase, all_rounds, note } = await insisting("The result did not arrive.", () => json(address));
  setProse(byId("phrase"), phrase);
  byId("all-rounds").replaceChildren(...all_rounds.map((text) => element("p", {}, text)));
  setProse(byId("note"), note);
  byId("note").hidden = !note;
  byId("booth").hidden = true;
  byId("result").hidden = false;
  setOpen(true); // for Undo
}

function showCount() {
  if (round) byId("count").textContent = `Pair ${cast.length + 1} of ${round}`;
  else if (count !== null) byId("count").textContent = `${count.toLocaleString("en")} vote${count === 1 ? "" : "s"}`;
  // A name has its own count, so one that is new starts from 0.
  const rest = count !== null && others ? `(${others.toLocaleString("en")} more in the study, under ${voter ? "other names or none" : "names"})` : "";
  byId("others").textContent = rest;
}

function showLoved({ loved, is_guess }) {
  const strip = byId("loved"), ids = loved.map(({ id }) => id).join();
  if (!strip) return;
  strip.hidden = !loved.length;
  strip.firstElementChild.textContent = is_guess ? "The judge’s first guess at what you love" : "The judge thinks you love these";
  if (strip.dataset.ids === ids) return;
  strip.dataset.ids = ids;
  strip.lastElementChild.replaceChildren(...loved.map(({ id, picture, page }) =>
    element("a", { href: page }, element("img", { src: picture, alt: `Form ${id}` }))));
}

async function showProgress() {
  if (round || isSaving || document.hidden) return;
  const before = changes;
  const progress = await json("/api/progress?" + new URLSearchParams({ voter })).catch(() => null);
  if (!progress) return;
  if (changes !== before) return; // it may lack the newest vote, or be of another name
  count = progress.count;
  others = (progress.total ?? progress.count) - progress.count;
  showCount();
  showLoved(progress);
  setProse(byId("prediction"), progress.prediction);
  setProse(byId("advice"), progress.advice);
}

function setVoter(name) {
  const before = voter;
  voter = byId("voter").value = name.trim() || (byId("welcome") ? voter : "");
  localStorage.setItem("voter", voter);
  changes++;
  if (isSameVoter(before)) return;
  count = null;
  if (!round) byId("count").textContent = "";
  const isNewRound = round && (cast.length || isSaving); // a round is one person's
  setOpen(isOpen && !isNewRound);
  if (!isNewRound) return;
  sitting.clear();
  location.reload();
}

async function begin() {
  byId("voter").value = voter;
  byId("booth").hidden = false;
  if (round) setProse(byId("advice"), "Loading the judge, to pick the favourites…");
  for (const vote of unsent.get() ?? []) await insisting("A vote from earlier is not saved yet.", () => send(vote));
  const before = (isReturning || !round) && sitting.get();
  if (before) {
    cast.push(...before.cast);
    waiting.push(...before.ahead);
  }
  await showProgress();
  setInterval(showProgress, PROGRESS_MS);
  await (isOver() ? showResult() : showNext());
}

for (const button of choices) {
  button.onclick = (event) => { if (event.detail < 2) choose(button.id); };
}
byId("undo").onclick = undo;
if (round) byId("undo-last").onclick = undo;
if (byId("closer")) byId("closer").onclick = lookCloser;
byId("voter").onchange = (event) => { setVoter(event.target.value); event.target.blur(); showProgress(); };
addEventListener("keydown", (event) => {
  if (event.repeat && event.target.matches("button")) event.preventDefault(); // or Enter, held, would press it again
  const action = KEYS[event.key];
  if (!action || event.target.matches("input") || event.altKey || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  if (!event.repeat) ({ undo, closer: lookCloser }[action] ?? choose)(action);
});
addEventListener("beforeunload", (event) => { if (isSaving) event.preventDefault(); });

const welcome = byId("welcome");
if (welcome && !voter) {
  welcome.hidden = false;
  welcome.onsubmit = (event) => {
    event.preventDefault();
    setVoter(welcome.voter.value);
    welcome.hidden = true;
    begin();
  };
} else {
  begin();
}
