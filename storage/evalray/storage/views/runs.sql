SELECT
    run_id,
    min(started_at) AS started_at,
    max(started_at) AS resumed_at,
    arg_max(version, started_at) AS version,
    arg_max(config, started_at) AS config,
    coalesce(run_id = {order}[-1], false) AS latest,
    list_position({order}, run_id)::BIGINT AS start_order
FROM {rows}
GROUP BY run_id
