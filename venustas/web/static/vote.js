// The voting page and the blind test. The page moves on only once the server has stored the vote.

import { byId, complain, json, keepingUp, loaded, pause, setProse } from "./page.js";

const AHEAD = 3; // pairs that stand loaded
const SETTLE_MS = 250; // in which a press belongs to the pair before: nobody judges that fast
const PROGRESS_MS = 3000;
const KEYS = { ArrowLeft: "left", ArrowRight: "right", ArrowDown: "tie", ArrowUp: "closer", z: "undo", Z: "undo", Backspace: "undo" };

const round = Number(byId("booth").dataset.round); // 0 unless this is the blind test
const choices = ["left", "right", "tie"].map(byId);
const waiting = [], cast = [];
let shown, shownAt, refilling, isOpen = false, isSaving = false, count = null, changes = 0;
let voter = localStorage.getItem("voter") ?? "";

function setOpen(open) {
  isOpen = open;
  for (const button of choices) button.setAttribute("aria-disabled", !open);
  byId("undo").disabled = !canUndo();
}

// Only the last vote, and only by whoever cast it: a phone may have changed hands since.
const isSameVoter = (name) => name.toLowerCase() === voter.toLowerCase();
const canUndo = () => isOpen && cast.length > 0 && isSameVoter(cast.at(-1).vote.voter);

// Repeats until it works. The voter decides when, and the page stays where it is.
async function insisting(failure, action) {
  for (;;) {
    try {
      return await action();
    } catch (error) {
      await complain(`${failure} ${error.message}`, "Try again");
    }
  }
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

async function save(failure, address, body, change) {
  setOpen(false);
  isSaving = true;
  changes++;
  await insisting(failure, () => json(address, body));
  isSaving = false;
  if (count !== null && isSameVoter(body.voter)) count += change;
}

async function choose(winner) {
  byId("voter").blur(); // which takes up a name just typed: on some phones a tap leaves the focus there
  if (!isOpen) return;
  // A retry sends the same id, so a vote whose answer was lost counts once.
  const id = "v" + [...crypto.getRandomValues(new Uint8Array(10))].map((n) => n.toString(16).padStart(2, "0")).join("");
  const { left, right, source } = shown, response_ms = Math.round(performance.now() - shownAt);
  const vote = { id, left, right, winner, voter, source, response_ms, round: shown.round };
  byId(winner).classList.add("chosen");
  await save("Your vote is not saved yet.", "/api/votes", vote, 1);
  cast.push({ vote, pair: shown });
  await (cast.length === round ? showResult() : showNext());
}

async function undo() {
  byId("voter").blur();
  if (!canUndo()) return;
  const { vote, pair } = cast.pop();
  await save("Your vote is not taken back yet.", "/api/undo", { id: vote.id, voter: vote.voter }, -1);
  waiting.unshift(pair, shown);
  await showNext();
}

async function showResult() {
  const address = `/api/blind/result?round=${shown.round.id}`;
  const { phrase, all_rounds, note } = await insisting("The result did not arrive.", () => json(address));
  setProse(byId("phrase"), phrase);
  byId("all-rounds").replaceChildren(...all_rounds.map((textContent) => Object.assign(document.createElement("p"), { textContent })));
  setProse(byId("note"), note);
  byId("note").hidden = !note;
  byId("booth").hidden = true;
  byId("result").hidden = false;
}

function showCount() {
  if (round) byId("count").textContent = `Pair ${cast.length + 1} of ${round}`;
  else if (count !== null) byId("count").textContent = `${count.toLocaleString("en")} vote${count === 1 ? "" : "s"}`;
}

async function showProgress() {
  if (round || isSaving || document.hidden) return;
  const before = changes;
  const progress = await json("/api/progress?" + new URLSearchParams({ voter })).catch(() => null);
  if (!progress) return;
  if (changes === before) count = progress.count; // otherwise it may lack the newest vote
  showCount();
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
  if (isNewRound) location.reload();
}

async function begin() {
  byId("voter").value = voter;
  byId("booth").hidden = false;
  if (round) setProse(byId("advice"), "Loading the judge, to pick the favourites…");
  await showProgress();
  setInterval(showProgress, PROGRESS_MS);
  await showNext();
}

for (const button of choices) {
  button.onclick = (event) => { if (event.detail < 2) choose(button.id); };
}
byId("undo").onclick = undo;
if (byId("closer")) byId("closer").onclick = lookCloser;
byId("voter").onchange = (event) => { setVoter(event.target.value); event.target.blur(); showProgress(); };
addEventListener("keydown", (event) => {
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
