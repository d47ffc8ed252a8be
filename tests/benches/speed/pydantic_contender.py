"""Grades cases.csv with pydantic-evals. Its imports and its reading of the cases are not counted."""

import csv
import json
import resource
import sys
import time

from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import LLMJudge

with open("cases.csv", newline="") as file:
    rows = list(csv.DictReader(file))
answers = {row["question"]: row["answer"] for row in rows}
judge = LLMJudge(
    rubric="Does the answer give the same fact as the reference?",
    model=OpenAIChatModel("scripted", provider=OpenAIProvider(base_url=sys.argv[2], api_key="scripted")),
    include_input=True,
    include_expected_output=True,
)
cases = [Case(name=row["id"], inputs=row["question"], expected_output=row["reference"]) for row in rows]
dataset = Dataset(name="speed", cases=cases, evaluators=[judge])


async def answer(question: str) -> str:
    return answers[question]


cpu, wall = time.process_time(), time.perf_counter()
report = dataset.evaluate_sync(answer, max_concurrency=64, progress=False)
measured = {
    "cpu_seconds": time.process_time() - cpu,
    "wall_seconds": time.perf_counter() - wall,
    "judgments": sum(result.value for case in report.cases for result in case.assertions.values()),
    "peak_megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6,
}
print(json.dumps(measured))
