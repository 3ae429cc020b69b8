CREATE VIEW verify_tests AS
WITH runs AS (
    SELECT *, test ->> 'requirement' AS requirement_id FROM episodes WHERE test IS NOT NULL
)
SELECT
    e.model,
    e.task_id,
    e.sample,
    e.requirement_id,
    r.criterion AS requirement,
    e.answer,
    e.reason,
    e.ended AS result,
    count(*) OVER same_requirement AS tries,
    e.episode,
    CAST(e.test -> 'steps' AS VARCHAR) AS written,
    CAST(e.test -> 'performed' AS VARCHAR) AS performed
FROM runs AS e
LEFT JOIN rulings AS r
    ON r.model = e.model AND r.task_id = e.task_id AND r.sample = e.sample AND r.criterion_id = e.requirement_id
WINDOW same_requirement AS (PARTITION BY e.model, e.task_id, e.sample, e.requirement_id)
QUALIFY e.first_step = max(e.first_step) OVER same_requirement;
