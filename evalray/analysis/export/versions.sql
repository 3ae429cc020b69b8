-- Each sample as it ended, with the checkpoints of its repair: the first answer, and on to the best.
SELECT
    samples.model,
    samples.task_id,
    samples.sample,
    samples.outcome,
    samples.score,
    samples.rubric,
    samples.degraded,
    samples.cut_off,
    samples.entry,
    repaired.checkpoints,
    repairs.repairer,
    repairs.held_out - repairs.held_out_before AS held_out_gain,
    coalesce(used.controls, 0) AS controls
FROM samples
LEFT JOIN repairs USING (model, task_id, sample)
LEFT JOIN (
    SELECT
        model,
        task_id,
        sample,
        list(struct_pack(round, operator, answer, outcome, score, degraded, cut_off) ORDER BY round) AS checkpoints
    FROM rounds
    WHERE accepted
    GROUP BY ALL
) AS repaired USING (model, task_id, sample)
LEFT JOIN (
    SELECT model, task_id, sample, count(DISTINCT target) AS controls
    FROM steps
    WHERE effect <> ''
    GROUP BY ALL
) AS used USING (model, task_id, sample)
ORDER BY samples.task_id, samples.model, samples.sample
