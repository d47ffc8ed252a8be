
// The grades that moved: their filters, and the texts that the table of cases can add to them.

const MOVES_AT_ONCE = 5;
const MOVE_CONTROLS = { criterion: "moved-criterion", direction: "direction" };

let wantedMoves = null;

// The trials of one side of a move, the worst first.
const sideOf = (move, age) => (trialsByCase.get(JSON.parse(move.dataset.case)) ?? []).filter((trial) => String(trial.configuration) === move.dataset[age]);

function side(name, trial, criterion) {
  const grade = gradesOf(trial).find((grade) => grade.criterion === criterion);
  return make("div.side", make("p.label", name), answersOf(trial).map(answerShown), make("div.text.quiet", grade?.explanation));
}

// Adds the question and the reference, and both answers where the move did not flip.
function fillMove(move) {
  if ("filled" in move.dataset) return;
  move.dataset.filled = "";
  const [olds, news] = [sideOf(move, "old"), sideOf(move, "new")];
  const trial = [...news, ...olds].find((trial) => trial.judgments.length);
  const given = trial ? inputsOf(trial).filter((input) => !input.graded) : [];
  move.firstElementChild.after(make("div.given", given.map((input) => passage(input.name, input.texts, input))));
  drawAnswers(move);
  if (move.querySelector(".pair")) return;
  const { oldName, newName } = move.closest("article").dataset;
  const [old, now] = move.dataset.direction === "down" ? [olds.at(-1), news[0]] : [olds[0], news.at(-1)];
  move.append(make("div.pair", old && side(oldName, old, move.dataset.criterion), now && side(newName, now, move.dataset.criterion)));
}

function showMoves(article, count) {
  const cases = new Set(wantedMoves.getAll("case"));
  const isWanted = (move) =>
    Object.keys(MOVE_CONTROLS).every((name) => [null, move.dataset[name]].includes(wantedMoves.get(name))) &&
    (cases.size === 0 || cases.has(JSON.parse(move.dataset.case)));
  const moves = [...article.querySelectorAll(".move")];
  const kept = moves.filter(isWanted);
  for (const move of moves) move.hidden = true;
  for (const move of kept.slice(0, count)) {
    fillMove(move);
    move.hidden = false;
  }
  const shown = Math.min(count, kept.length);
  const rest = article.querySelector(".rest");
  rest.hidden = moves.length === 0;
  rest.firstElementChild.textContent = `${number(shown)} of ${counted(kept.length, "change")}${wantedMoves.size ? " under this filter" : ""}.`;
  rest.lastElementChild.hidden = shown === kept.length;
  rest.lastElementChild.onclick = () => showMoves(article, Math.max(shown * 2, ROWS_AT_ONCE));
}

function showChanges(parameters) {
  if (String(parameters) === wantedMoves?.toString()) return;
  wantedMoves = parameters;
  for (const [name, id] of Object.entries(MOVE_CONTROLS)) setControl(byId(id), parameters.get(name));
  for (const article of byId("changes").querySelectorAll("article")) showMoves(article, MOVES_AT_ONCE);
}

function startChanges() {
  const criteria = new Set([...document.querySelectorAll(".move")].map((move) => move.dataset.criterion));
  offer("moved-criterion", [...criteria].map((name) => [name, name]));
  byId("direction").parentElement.hidden = criteria.size === 0;
  for (const id of Object.values(MOVE_CONTROLS)) {
    byId(id).addEventListener("change", () => {
      writeAddress("changes", Object.entries(MOVE_CONTROLS).map(([name, id]) => [name, byId(id).value]));
      showChanges(readAddress().parameters);
    });
  }
  views.set("changes", showChanges);
  showChanges(new URLSearchParams());
}
