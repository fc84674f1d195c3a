"""The instructor's commands. Each is one module: assigning, grading, worked, exam, totals, export.

`grade` passes through the others in this order:

    uploads, submission   a folder or a zip becomes attempts
    rosterfile, roster    the class list, perhaps one of the platforms' gradebooks
    workbook, edits       what the instructor typed
    record                keeps those three, in marks.json
    scoring, matching     mark each attempt, and apply the rules, to give the results
    tables, feedback, summary, handback    write the results out; pages fills in templates/
"""
