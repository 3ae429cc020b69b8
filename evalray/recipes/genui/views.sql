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

-- What `evalray explain` prints.
CREATE VIEW genui_story AS
WITH episodes AS (
    SELECT *, from_json(difference, '[{"path": "VARCHAR", "expected": "JSON", "found": "JSON"}]') AS differences
    FROM genui_episodes
)
SELECT
    model,
    task_id,
    sample,
    'Dialogue' AS section,
    flatten([
        [{'label': 'the user''s goal   ', 'text': goal}],
        [{'label': 'the user gave     ', 'text': answer} FOR answer IN answers],
        [{'label': 'the right call    ', 'text': reference}, {'label': 'the agent''s calls ', 'text': actions}],
        if(failure IS NULL, [], [{'label': 'failure           ', 'text': concat_ws(': ', failure, detail)}]),
        flatten([
            [
                {'label': 'differs at ', 'text': one.path},
                {'label': '    expected    ', 'text': coalesce(one.expected::VARCHAR, 'null')},
                {'label': '    found       ', 'text': coalesce(one.found::VARCHAR, 'null')}
            ] FOR one IN differences[:12]
        ]),
        if(len(differences) > 12, [{'label': '… and ', 'text': format('{} more', len(differences) - 12)}], [])
    ]) AS lines,
    'it is a dialogue, which takes models' AS why_no_replay
FROM episodes
UNION ALL
SELECT
    model,
    task_id,
    sample,
    'Forms',
    list(
        {'label': format('round {}: ', round), 'text': concat(rung, format(', reward {:.2f}', reward), ': ' || detail)}
        ORDER BY round
    ),
    NULL
FROM genui_forms
GROUP BY model, task_id, sample;
