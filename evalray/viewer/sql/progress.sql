-- This row changes whenever the run has new results.
SELECT
    max(run_id) AS run_id,
    count(*) AS planned,
    count(*) FILTER (outcome = 'pending') AS pending,
    count(*) FILTER (outcome = 'harness_fault') AS faults,
    max(finished_at) AS finished_at
FROM samples
