-- The state graph: one edge for each distinct move between two states.
CREATE VIEW transitions AS
SELECT model, task_id, sample, previous_state, state, action, target, min(step) AS step, count(*) AS times
FROM steps
WHERE previous_state IS NOT NULL
GROUP BY ALL;

-- An answer that ran out of tokens may hold no app, or have no score, so `samples.cut_off` alone would miss it.
CREATE MACRO cut_off_samples() AS TABLE
SELECT run_id, model, task_id, sample FROM samples WHERE cut_off
UNION
SELECT run_id, model, task_id, sample
FROM answers
WHERE lower(finish_reason) IN ('length', 'max_tokens', 'max_output_tokens', 'model_length', 'model_context_window_exceeded');

-- One row for each model and rubric, because scores on two rubrics are never averaged.
CREATE VIEW summary AS
SELECT
    model,
    rubric,
    avg(score) AS mean_score,
    count(*) AS planned,
    count(*) FILTER (outcome = 'scored') AS scored,
    count(*) FILTER (outcome IN ('no_app', 'build_failed', 'app_hung', 'app_crashed')) AS failed,
    count(*) FILTER (outcome = 'unsupported') AS unsupported,
    count(*) FILTER (outcome = 'harness_fault') AS harness_faults,
    count(*) FILTER (outcome = 'pending') AS pending,
    count(*) FILTER (degraded) AS degraded,
    median(function_coverage) AS median_coverage,
    count(cut.model) AS cut_off
FROM samples LEFT JOIN cut_off_samples() AS cut USING (run_id, model, task_id, sample)
GROUP BY model, rubric
ORDER BY rubric, mean_score DESC NULLS LAST, model;

-- A sum is NULL where a server reported no tokens, or a model has no price.
CREATE VIEW usage AS
SELECT
    model,
    role,
    called_model,
    count(DISTINCT (task_id, sample)) AS samples,
    count(*) AS calls,
    CASE WHEN count(prompt_tokens) = count(*) THEN sum(prompt_tokens)::BIGINT END AS prompt_tokens,
    CASE WHEN count(completion_tokens) = count(*) THEN sum(completion_tokens)::BIGINT END AS completion_tokens,
    CASE WHEN count(cost) = count(*) THEN sum(cost) END AS cost
FROM model_calls
GROUP BY ALL
ORDER BY model, role, called_model;
