-- What making the answers cost, and what judging them did. NULL if any call has no price.
SELECT
    rubric, slice, model,
    role IN ('generator', 'repairer', 'build_repairer', 'splitter', 'ranker', 'tool_agent', 'coder') AS own,
    CASE WHEN count(cost) = count(*) THEN sum(cost) END AS cost
FROM ({sliced}) JOIN model_calls USING (run_id, model, task_id, sample)
GROUP BY ALL
