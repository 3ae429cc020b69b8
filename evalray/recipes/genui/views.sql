-- A task counts only once all its samples have a result, since the best of fewer would understate Pass@k.
CREATE VIEW genui_summary AS
WITH by_task AS (
    SELECT
        model,
        task_id,
        any_value(rubric) AS rubric,
        count(*) AS k,
        count(success) = count(*) AS complete,
        avg(success::INTEGER) AS exact,
        avg(lenient::INTEGER) AS lenient,
        avg(agent_turns) AS agent_turns,
        avg(dialogue_rounds) AS dialogue_rounds
    FROM samples
    LEFT JOIN genui_episodes USING (model, task_id, sample)
    WHERE model IN (SELECT model FROM genui_episodes)
    GROUP BY model, task_id
)
SELECT
    model,
    any_value(rubric) AS rubric,
    k,
    count(*) FILTER (complete) AS tasks,
    count(*) FILTER (NOT complete) AS tasks_left_out,
    100 * avg((exact > 0)::INTEGER) FILTER (complete) AS pass_at_k,
    100 * avg(exact) FILTER (complete) AS avg_at_k,
    100 * avg((lenient > 0)::INTEGER) FILTER (complete) AS lenient_pass_at_k,
    100 * avg(lenient) FILTER (complete) AS lenient_avg_at_k,
    avg(agent_turns) FILTER (complete) AS agent_turns,
    avg(dialogue_rounds) FILTER (complete) AS dialogue_rounds
FROM by_task
GROUP BY model, k
ORDER BY avg_at_k DESC NULLS LAST, model, k;

CREATE VIEW genui_failures AS
SELECT model, failure, count(*) AS samples, count(*) / sum(count(*)) OVER (PARTITION BY model) AS share
FROM genui_episodes
WHERE NOT success
GROUP BY model, failure
ORDER BY model, samples DESC, failure;

-- A form that nobody could submit is no example, even if the episode went on to succeed.
CREATE VIEW genui_sft AS
SELECT model, task_id, sample, role, round, called_model, messages
FROM genui_conversations
JOIN genui_episodes USING (model, task_id, sample)
LEFT JOIN genui_forms USING (model, task_id, sample, round)
WHERE success AND (role = 'tool_agent' OR submission IS NOT NULL);
