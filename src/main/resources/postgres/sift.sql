-- The body of a temporary function. It writes the staged rows, in order, in stretches that end where tranche_ends
-- says. A stretch that fails is tried in smaller ones, down to the row at fault, whose rank is returned.
#variable_conflict use_column
DECLARE
  tranche_places tid[] := ARRAY(SELECT ctid FROM {stage} ORDER BY tranche_position);
  tranche_stretch tid[];
  tranche_done int := 0;
  tranche_most int := cardinality(tranche_places);
  tranche_end int;
  tranche_size int;
  tranche_count int;
  tranche_written int;
  tranche_column text;
BEGIN
  FOREACH tranche_end IN ARRAY tranche_ends LOOP
    WHILE tranche_done < tranche_end LOOP
      tranche_size := least(tranche_most, tranche_end - tranche_done);
      -- A slice copies the whole array first.
      tranche_stretch := CASE tranche_size WHEN 1 THEN ARRAY[tranche_places[tranche_done + 1]]
        ELSE tranche_places[tranche_done + 1 : tranche_done + tranche_size] END;
      tranche_written := 0;
      BEGIN
        {write}
        IF tranche_written < tranche_size THEN
          RAISE EXCEPTION 'a trigger or rule skipped the row' USING ERRCODE = '09000';
        END IF;
        tranche_done := tranche_done + tranche_size;
        tranche_most := greatest(tranche_most, 2 * tranche_size);
      EXCEPTION WHEN OTHERS OR assert_failure THEN
        IF SQLSTATE NOT LIKE '23%' AND SQLSTATE ~ '{not about a row}' THEN
          RAISE;
        ELSIF tranche_size > 1 THEN
          tranche_most := greatest(1, tranche_size / 4);
        ELSE
          GET STACKED DIAGNOSTICS tranche_code = RETURNED_SQLSTATE, tranche_message = MESSAGE_TEXT,
            tranche_detail = PG_EXCEPTION_DETAIL, tranche_object = CONSTRAINT_NAME, tranche_column = COLUMN_NAME;
          tranche_object := coalesce(nullif(tranche_object, ''), tranche_column);
          tranche_done := tranche_done + 1;
          tranche_refused := tranche_done;
          RETURN NEXT;
        END IF;
      END;
    END LOOP;
  END LOOP;
END
