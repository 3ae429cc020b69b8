-- Each model's failures, grouped by their words less what differs from app to app. Only samples with a score count.
WITH scored AS (SELECT run_id, model, task_id, sample, outcome, reason, rubric FROM samples WHERE score IS NOT NULL),
failures AS (
    SELECT run_id, model, task_id, sample, rubric, kind, step, detail
    FROM findings JOIN scored USING (run_id, model, task_id, sample)
    UNION ALL
    SELECT run_id, model, task_id, sample, rubric, outcome, NULL, coalesce(reason, '') FROM scored WHERE outcome <> 'scored'
),
worded AS (
    SELECT
        *,
        split_part(detail, chr(10), 1)
            .regexp_replace('^\S+://\S+: | \(\d+ (more like it|found)\)$', '', 'g')
            .regexp_replace('^(\S+)@\d\S* has no \S+$', '\1 has no such file')
            .regexp_replace('^(the page shows) .*?(NaN|undefined|null|\[object Object\]|Invalid Date|Infinity).*', '\1 \2')
            -- A name with a capital is a library's, and tells which. Any other is the app's own.
            .regexp_replace('(^|: )[a-z_$][^:]* (is not (defined|a function|a constructor|iterable))', '\1… \2')
            .regexp_replace('"[^"]*"|“[^”]*”|`[^`]*`|\B''[^'']*''\B|\S+://\S+', '…', 'g')
            .regexp_replace('\b\d+(\.\d+)*\b', 'N', 'g')
            .left(160) AS cause
    FROM failures
),
counted AS (SELECT rubric, model, count(*) AS of_apps FROM scored GROUP BY ALL)
SELECT
    model, rubric, kind, cause,
    count(DISTINCT (run_id, task_id, sample)) AS apps,
    any_value(of_apps) AS of_apps,
    min({{'task_id': task_id, 'sample': sample, 'step': step, 'run_id': run_id, 'detail': left(detail, 300)}}) AS example
FROM worded JOIN counted USING (rubric, model)
GROUP BY ALL
ORDER BY rubric, model, apps DESC, kind, cause
