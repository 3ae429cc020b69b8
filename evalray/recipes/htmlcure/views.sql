-- A reply that gave nothing to run has no score, so it counts among `candidates` and `refused` alone.
CREATE VIEW repair_lift AS
SELECT
    model,
    rubric,
    band,
    operator,
    count(*) AS candidates,
    count(rounds.score) AS evaluated,
    count(refusal) AS refused,
    count(*) FILTER (accepted) AS accepted,
    avg(rounds.score - score_before) AS mean_lift,
    avg((rounds.score > score_before)::INTEGER) AS improved_rate,
    avg((rounds.score <= score_before - 10)::INTEGER) AS catastrophe_rate
FROM rounds
JOIN samples USING (model, task_id, sample)
WHERE round > 0
GROUP BY ALL
ORDER BY model, rubric, min(score_before), operator;

-- A repair that has stopped keeps its checkpoint, so each round's means are over the same samples.
CREATE VIEW repair_gain AS
WITH checkpoints AS (
    SELECT
        model,
        task_id,
        sample,
        numbers.round,
        arg_max(score, rounds.round) AS score,
        arg_max_null(held_out, rounds.round) AS held_out,
        max(rounds.round) = numbers.round AND numbers.round > 0 AS improved
    FROM (SELECT DISTINCT round FROM rounds) AS numbers
    JOIN rounds ON accepted AND rounds.round <= numbers.round
    GROUP BY model, task_id, sample, numbers.round
),

means AS (
    SELECT
        model,
        rubric,
        round,
        count(*) AS samples,
        count(*) FILTER (repairs.rounds >= round) AS active,
        count(*) FILTER (improved) AS improved,
        avg(checkpoints.score) AS mean_score,
        avg(checkpoints.held_out) AS held_out
    FROM checkpoints
    JOIN repairs USING (model, task_id, sample)
    JOIN samples USING (model, task_id, sample)
    GROUP BY model, rubric, round
)

SELECT
    model,
    rubric,
    round,
    samples,
    active,
    improved,
    mean_score,
    mean_score - lag(mean_score) OVER earlier AS gain,
    held_out,
    held_out - lag(held_out) OVER earlier AS held_out_gain
FROM means
WHERE active > 0
WINDOW earlier AS (PARTITION BY model, rubric ORDER BY round)
ORDER BY model, rubric, round;
