
// The trials that the page holds, and the words and colours for them.

const RESULTS = {
  critical: ["critical", "bad"],
  failed: ["failed", "bad"],
  error: ["system error", "odd"],
  unscored: ["unscored", "doubt"],
  unknown: ["unknown", "doubt"],
  passed: ["passed", "good"],
  scored: ["scored", "faint"],
};
const FAILING = ["critical", "failed", "error"];

// A text that trials share comes with the first of them.
data.trials = records;
data.values = data.trials.flatMap((trial) => trial.values);

const trialsByCase = Map.groupBy(data.trials, (trial) => trial.case);
const tagCounts = new Map();
for (const tag of data.trials.flatMap((trial) => trial.tags)) tagCounts.set(tag, (tagCounts.get(tag) ?? 0) + 1);

const keyOf = (trial) => `${trial.case}.${trial.configuration}.${trial.repeat}`;
const labelOf = (grade) => grade.label ?? `unscored (${grade.cause})`;
const toneOf = (grade) => (grade.unscored ? "doubt" : grade.passed === null ? "faint" : grade.passed ? "good" : "bad");
const pill = (text, tone) => make(`span.pill.${tone}`, text);
const gradesOf = (trial) => trial.judgments.flatMap((judgment) => judgment.grades);
const number = (count) => count.toLocaleString("en");

// The inputs that a trial has, under every rubric.
function inputsOf(trial) {
  const given = (judgment, rubric) =>
    judgment.inputs.flatMap((position, index) =>
      position === null ? [] : [{ ...data.rubrics[rubric].inputs[index], ...data.values[position], position }],
    );
  const inputs = trial.judgments.flatMap(given);
  const same = (one, other) => one.name === other.name && one.position === other.position;
  return inputs.filter((input, index) => inputs.findIndex((other) => same(input, other)) === index);
}

// The texts that were graded, or else what the system gave.
function answersOf(trial) {
  const graded = inputsOf(trial).filter((input) => input.graded).flatMap((input) => input.texts);
  return trial.failure ? [trial.failure] : graded.length ? graded : [trial.output ?? trial.returned?.join(" ") ?? ""];
}

// Only where a rubric grades media is a label in an answer more than words.
const gradesMedia = data.rubrics.some((rubric) => rubric.inputs.some((input) => input.graded && input.media));
const answerShown = (text) => (gradesMedia ? figures(text) : prose(text));

// The markup has each answer as text, which may stand for a conversation or a file.
function drawAnswers(parent) {
  for (const text of parent.querySelectorAll(".side > .text:not(.quiet)")) text.replaceWith(answerShown(text.textContent));
}

// The files of a trial, the graded ones first.
function filesOf(trial) {
  const inputs = inputsOf(trial).filter((input) => input.media).sort((one, other) => other.graded - one.graded);
  return namesIn([...inputs.flatMap((input) => input.texts), ...(trial.returned ?? [])].join(" ")).map((name) => filesByName.get(name));
}
