
// What a row opens to: a trial's texts, its grades, and the exchange with the judge.

// An item with negative points is good when it is not met.
function checklist(items, verdicts) {
  const toneAt = (index) => (verdicts[index].met === items[index].points >= 0 ? "good" : "bad");
  const signed = (points) => `${points < 0 ? "−" : "+"}${Math.abs(points)}`;
  const line = ({ text, points, critical }, index) =>
    make(
      `li.${toneAt(index)}`,
      pill(verdicts[index].met ? "met" : "not met", toneAt(index)),
      make("div", make("div.text", text), make("div.text.quiet", verdicts[index].explanation)),
      make("span.stakes", verdicts[index].met ? signed(points) : ["0", make("span.quiet", ` of ${signed(points)}`)], critical && make("small", "critical")),
    );
  return make("ol.checklist", items.map(line));
}

// The items that a grade is a score of, if there is a verdict on each.
function itemsOf(grade, inputs) {
  const { checklist } = data.criteria.find((criterion) => criterion.name === grade.criterion);
  return inputs.find((input) => input.name === checklist && input.items && input.items.length === grade.items?.length)?.items;
}

function verdict(grade, inputs, members = []) {
  const { criterion, explanation, by, quote } = grade;
  const grader = { code: " by code", person: " by a person" }[by];
  const items = itemsOf(grade, inputs);
  return make(
    "div.verdict",
    make("p", pill(`${criterion}: ${labelOf(grade)}`, toneOf(grade)), grader && make("span.quiet", grader)),
    make("div.text", items ? explanation.split("\n")[0] : explanation),
    items && checklist(items, grade.items),
    quote && make("div.text.quiet", `“${quote}”`),
    members.length > 0 && make("div.quiet", members.join("; ")),
  );
}

// The system's output and the rubrics' inputs. A conversation stands once, whole, with its failed turns marked.
function texts(trial) {
  const output = trial.output === null ? [] : [{ name: "the system's output", texts: [trial.output], graded: true }];
  if (trial.returned) output.push({ name: "returned by the system", texts: [trial.returned.join(" ")], media: true });
  const isScored = (input) => input.items && gradesOf(trial).some((grade) => itemsOf(grade, [input]));
  const all = [...inputsOf(trial).filter((input) => !isScored(input)), ...output];
  const talks = all.filter((input) => !input.list && sectionsOf(input.texts[0]));
  const isPart = (input) => talks.includes(input) && talks.some(({ texts }) => texts[0] !== input.texts[0] && texts[0].includes(input.texts[0]));
  const failures = trial.failed_turns ?? [];
  return all.filter((input) => !isPart(input)).map((input) => passage(input.name, input.texts, { ...input, failures }));
}

function copyLink(trial) {
  const button = make("button.copy", "Copy link");
  button.addEventListener("click", async () => {
    const parameters = new URLSearchParams(wanted);
    parameters.set("open", keyOf(trial));
    writeAddress("cases", parameters, "open");
    const copied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
    button.textContent = copied ? "Copied" : "Copy it from the address bar";
  });
  return button;
}

function evidence(trial) {
  const inputs = inputsOf(trial);
  const verdicts = trial.judgments.map((judgment) =>
    judgment.grades.map((grade, index) =>
      verdict(grade, inputs, judgment.members?.map(([name, own]) => `${name}: ${own.grades[index] && labelOf(own.grades[index])}`)),
    ),
  );
  const exchanges = trial.judgments.map((judgment, index) => {
    const rubric = data.rubrics[index];
    if (!rubric || !(judgment.replies.length || judgment.members)) return null;
    const under = data.rubrics.length > 1 ? ` (${rubric.name})` : "";
    return [
      make("details", make("summary", `Exact prompt${under}`), prompts(rubric, judgment.inputs, judgment)),
      make("details", make("summary", `${judgment.repaired ? "Raw replies, and the repair request" : "Raw reply"}${under}`), replies(judgment)),
    ];
  });
  const tags = trial.tags.map((tag) => link(addressOf("cases", { tag }), tag));
  const given = [
    trial.outage && make("p.notice.doubt", `Unknown: ${trial.outage}.`),
    trial.failure && make("p.notice.odd.text", trial.failure),
    texts(trial),
    trial.ending && make("p.quiet", `The conversation ended because ${trial.ending}.`),
    tags.length > 0 && make("div", make("div.label", "tags"), make("p.tags", tags)),
  ];
  return make("div.evidence", make("div.pair", make("div.stack", given), make("div.stack", verdicts)), exchanges, copyLink(trial));
}
