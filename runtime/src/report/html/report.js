
const ROWS_AT_ONCE = 25;
const MOST_OPENED = 4;
const RESULTS = {
  critical: ["critical", "bad"],
  failed: ["failed", "bad"],
  error: ["system error", "odd"],
  unscored: ["unscored", "doubt"],
  unknown: ["unknown", "doubt"],
  passed: ["passed", "good"],
  scored: ["scored", "faint"],
};

// A text that trials share comes with the first of them.
data.trials = records;
data.values = records.flatMap((trial) => trial.values);

const labelOf = (grade) => grade.label ?? `unscored (${grade.cause})`;
const toneOf = (grade) => (grade.unscored ? "doubt" : grade.passed === null ? "faint" : grade.passed ? "good" : "bad");
const pill = (text, tone) => make(`span.pill.${tone}`, text);
const gradesOf = (trial) => trial.judgments.flatMap((judgment) => judgment.grades);

// The inputs that a trial has, under every rubric.
function inputsOf(trial) {
  const given = (judgment, rubric) =>
    judgment.inputs.flatMap((position, index) =>
      position === null ? [] : [{ ...data.rubrics[rubric].inputs[index], position, texts: data.values[position][0] }],
    );
  const inputs = trial.judgments.flatMap(given);
  const same = (one, other) => one.name === other.name && one.position === other.position;
  return inputs.filter((input, index) => inputs.findIndex((other) => same(input, other)) === index);
}

// This mirrors `rubric::render`, and a browser test holds the two together.
function message(pieces, rubric, inputs, items) {
  const filled = (piece) => {
    const [[kind, content]] = Object.entries(piece);
    if (kind === "text") return content;
    if (kind === "numbered") {
      const tag = (index) => `${content}_${index + 1}${items[index][1]}`;
      return items.map(([text], index) => `<${tag(index)}>\n${text}\n</${tag(index)}>\n\n`).join("");
    }
    if (inputs[content] === null) return kind === "block" ? "" : "(not given)";
    const [texts, suffix] = data.values[inputs[content]];
    const { list } = rubric.inputs[content];
    if (kind === "plain" && !list) return texts[0];
    const item = (text, index) => `<item${suffix} number="${index + 1}">\n${text}\n</item${suffix}>\n`;
    const tag = rubric.tags[content] + suffix;
    return `<${tag}>\n${list ? texts.map(item).join("") : `${texts[0]}\n`}</${tag}>${kind === "block" ? "\n\n" : ""}`;
  };
  return pieces.map(filled).join("");
}

function prompts(rubric, inputs, judgment, whose = "") {
  if (judgment.calls && judgment.members) return judgment.members.map(([name, own]) => prompts(rubric, inputs, own, ` to ${name}`));
  const made = judgment.calls ?? rubric.calls.map((_, index) => [index, []]);
  const orders = [inputs];
  if (rubric.pair) {
    const [first, second] = rubric.pair;
    orders.push(Object.assign([...inputs], { [first]: inputs[second], [second]: inputs[first] }));
  }
  const calls = orders.flatMap((order) =>
    made.map(([index, items]) => rubric.calls[index].map((pieces) => message(pieces, rubric, order, items))),
  );
  return calls.map(([system, user], index) => {
    const of = whose + (calls.length > 1 ? `, call ${index + 1}` : "");
    return [system && verbatim(`System message${of}`, system, "prompt"), verbatim(`User message${of}`, user, "prompt")];
  });
}

function verbatim(label, text, kind) {
  return [make("div.label", label), make(`pre.text.${kind}`, text || "(none)")];
}

function replies(judgment, whose = "") {
  const first = new Set(judgment.grades.map((grade) => grade.before_repair).filter(Boolean));
  const several = judgment.replies.length > 1;
  const note = `Asked again ${counted(judgment.repairs, "time")}, since a reply could not be used.`;
  return [
    judgment.repairs > 0 && !judgment.members && make("p.quiet", note),
    [...first].map((reply) => verbatim(`First reply${whose}`, reply, "reply")),
    judgment.members?.map(([name, own]) => replies(own, ` of ${name}`)) ??
      judgment.replies.map((reply, index) => verbatim(`Reply${whose}${several ? `, call ${index + 1}` : ""}`, reply, "reply")),
  ];
}

function verdict(grade, members = []) {
  const { criterion, explanation, by, quote } = grade;
  const grader = { code: " by code", person: " by a person" }[by];
  return make(
    "div.verdict",
    make("p", pill(`${criterion}: ${labelOf(grade)}`, toneOf(grade)), grader && make("span.quiet", grader)),
    make("div.text", explanation),
    quote && make("div.text.quiet", `“${quote}”`),
    members.length > 0 && make("div.quiet", members.join("; ")),
  );
}

function evidence(trial) {
  const verdicts = trial.judgments.map((judgment) =>
    judgment.grades.map((grade, index) =>
      verdict(grade, judgment.members?.map(([name, own]) => `${name}: ${own.grades[index] && labelOf(own.grades[index])}`)),
    ),
  );
  const exchanges = trial.judgments.map((judgment, index) => {
    const rubric = data.rubrics[index];
    if (!rubric || !(judgment.replies.length || judgment.members)) return null;
    const under = data.rubrics.length > 1 ? ` (${rubric.name})` : "";
    return [
      make("details", make("summary", `Exact prompt${under}`), prompts(rubric, judgment.inputs, judgment)),
      make("details", make("summary", `Raw reply${under}`), replies(judgment)),
    ];
  });
  const texts = [
    trial.outage && make("p.notice.doubt", `Unknown: ${trial.outage}.`),
    trial.failure && make("p.notice.odd.text", trial.failure),
    inputsOf(trial).map((input) => passage(input.name, input.texts, input)),
    trial.output !== null && passage("the system's output", [trial.output], { graded: true }),
    trial.tags.length > 0 && passage("tags", [trial.tags.join(", ")]),
  ];
  return make("div.evidence", make("div.pair", make("div.stack", texts), make("div.stack", verdicts)), exchanges);
}

function briefly(grades) {
  const alike = grades.length > 0 && grades.every(({ unscored }) => unscored && unscored === grades[0].unscored);
  if (alike) return make("span.doubt", make("b", labelOf(grades[0])));
  return grades.map((grade) => make(`span.${toneOf(grade)}`, `${grade.criterion} `, make("b", labelOf(grade))));
}

function row(trial) {
  const graded = inputsOf(trial).filter((input) => input.graded).flatMap((input) => input.texts);
  const glimpse = trial.failure ?? graded[0] ?? trial.output ?? "";
  const place = [data.configurations[trial.configuration], data.repeats > 1 && `repeat ${trial.repeat}`];
  const summary = make(
    "summary",
    make("span.result", pill(...RESULTS[trial.result])),
    make("span.place", make("b", trial.case), make("small", place.filter(Boolean).join(", "))),
    make("span.glimpse", glimpse.slice(0, 300)),
    make("span.grades", briefly(gradesOf(trial))),
  );
  const element = make("details.trial", summary);
  element.addEventListener("toggle", () => element.append(evidence(trial)), { once: true });
  return element;
}

// Each distinct input is put in lower case once, however many trials share it.
const lowered = [];
function searchable(trial) {
  const value = (position) => (lowered[position] ??= data.values[position][0].join("\n").toLowerCase());
  const grades = gradesOf(trial).map((grade) => `${grade.criterion} ${labelOf(grade)}\n${grade.explanation}`);
  const own = [trial.case, data.configurations[trial.configuration], trial.output, trial.failure, ...trial.tags, ...grades];
  const positions = trial.judgments.flatMap((judgment) => judgment.inputs).filter((position) => position !== null);
  return [own.join("\n").toLowerCase(), ...positions.map(value)];
}

let found = [];
function showMore() {
  const shown = byId("trials").childElementCount;
  const next = found.slice(shown, shown + Math.max(ROWS_AT_ONCE, Math.min(shown, 500)));
  byId("trials").append(...next.map(row));
  byId("more").hidden = shown + next.length === found.length;
}

function filter() {
  const [query, result, configuration] = ["search", "result", "configuration"].map((id) => byId(id).value);
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = query.startsWith("case:")
    ? (trial) => trial.case.replace(/[\r\n]/g, "") === query.slice("case:".length)
    : (trial) => words.every((word) => (trial.texts ??= searchable(trial)).some((text) => text.includes(word)));
  found = data.trials.filter(
    (trial) => (!result || trial.result === result) && (!configuration || trial.configuration === +configuration) && matches(trial),
  );
  const all = counted(data.trials.length, "trial");
  byId("found").textContent =
    found.length === data.trials.length ? `${all}, the worst first` : `${found.length.toLocaleString("en")} of ${all}`;
  byId("trials").replaceChildren();
  showMore();
}

function findCase(id) {
  byId("search").value = `case:${id}`;
  byId("result").value = byId("configuration").value = "";
  filter();
  if (found.length <= MOST_OPENED) for (const element of byId("trials").children) element.open = true;
}

for (const [result, [name]] of Object.entries(RESULTS)) {
  const count = data.trials.filter((trial) => trial.result === result).length;
  if (count) byId("result").add(new Option(`${name} (${count.toLocaleString("en")})`, result));
}
data.configurations.forEach((name, index) => byId("configuration").add(new Option(name, index)));
byId("configuration").hidden = data.configurations.length < 2;
byId("cap").hidden = data.trials.length === data.planned;
byId("cap").textContent =
  `This table holds the worst ${data.trials.length.toLocaleString("en")} of ${counted(data.planned, "trial")}. ` +
  "The figures above rest on all of them, and the JSON and CSV exports list all of them.";
byId("search").addEventListener("input", filter);
for (const id of ["result", "configuration"]) byId(id).addEventListener("change", filter);
byId("more").addEventListener("click", showMore);
for (const link of document.querySelectorAll("[data-case]")) {
  link.addEventListener("click", () => findCase(JSON.parse(link.dataset.case)));
}
filter();
