"""Writes the workbooks beside this file, with two writers that share no code with gradus's reader.

pip install openpyxl==3.1.5 xlsxwriter, then run it in this folder.
"""

import datetime as dt

import openpyxl
import xlsxwriter


def book(name, rows, change=lambda sheet: None):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    change(workbook.active)
    workbook.save(f"{name}.xlsx")


def formats(**codes):
    def change(sheet):
        for place, code in codes.items():
            sheet[place].number_format = code

    return change


def as_people_leave_it(sheet):
    formats(B5="000", D5="0%", D7="#,##0.00")(sheet)
    sheet.merge_cells("B1:F1")
    sheet.row_dimensions[5].hidden = True
    sheet.column_dimensions["C"].hidden = True
    sheet["H40"].number_format = "0.00"
    sheet.parent.create_sheet("Empty")
    lists = sheet.parent.create_sheet("Lists", 0)
    lists.append(["yes", "no"])
    lists.sheet_state = "hidden"
    sheet.parent.active = 1


book(
    "cases",
    [
        [None, "March tickets"],
        [],
        [None, "ID", "Gold Answer ", "Weight", "Safe", "Contexts"],
        [None, "007", " Café <b> & \"€\"\nsecond line ", 1.234, True, '["a"]'],
        [None, 8, 42, 0.5, "no", "[]"],
        [],
        [None, 9, None, 1234.5, 1, "[]"],
    ],
    as_people_leave_it,
)
values = [
    7, 0.1, -2.5e-7, 123456789012345, 1.5, -7, False,
    dt.date(2024, 2, 29), dt.datetime(2024, 3, 1, 13, 30, 5), dt.time(9, 5), dt.timedelta(hours=26, minutes=3),
]
book("values", [["answer"]] + [[value] for value in values], formats(A6="0.00", A7="000"))


def from_1904(sheet):
    sheet.parent.epoch = dt.datetime(1904, 1, 1)


book("dates-from-1904", [["answer"], [dt.date(2024, 2, 29)]], from_1904)
book(
    "faults",
    [
        ["id", "answer"],
        ["error", "#DIV/0!"],
        ["formula", "=1+1"],
        ["percent", 0.5],
        [12345678901234567, "rounded"],
        ["note", "fine", "see me"],
        ["shortened", 1.256],
    ],
    formats(B4="0%", B7="0.00"),
)
book("merged", [["id", "answer"], ["a", "same"], ["b"]], lambda sheet: sheet.merge_cells("B2:B3"))
book("two-sheets", [["id", "answer"], ["a", "x"]], lambda sheet: sheet.parent.create_sheet("Old").append(["id"]))
book(
    "marks",
    [
        ["Gold Answer", "Answer", "Fit", "Correctness", "Safe", "Rater"],
        ["Paris", "1.234", 0.5, "partly right", True, "Ann Lee"],
        ["Paris", "1.234", 0.25, 3, "no", "Bo"],
        ["Rome", "Milan", 0, 1, 0, "ann  lee"],
    ],
    formats(C2="0%"),
)

with xlsxwriter.Workbook("zero-for-formula.xlsx") as workbook:
    sheet = workbook.add_worksheet()
    sheet.write_row(0, 0, ["id", "answer"])
    sheet.write_row(1, 0, ["a", "=1+1"])
