# Every run starts here. The message is the run itself; `ref` names a class of steps in dev.tranche.run.
# A failure goes back to the caller, which records it in the ledger and frees the lock.

- route:
    id: run
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:run
      steps:
        - bean: {ref: run, method: begin}            # take the job's lock, enter the run in the ledger
        - to: direct:refresh-parameters
        - to: direct:export

- route:
    id: refresh-parameters
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:refresh-parameters
      steps:
        - bean: {ref: run, method: evaluateParameters}
        - filter:                                    # not with --as-of or --param
            method: {ref: run, method: hasTheJobsOwnParameters}
            steps:
              - bean: {ref: run, method: upsertParameterTable}
