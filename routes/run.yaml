# Every run starts here. The message is the run itself; `ref` names a class of steps in dev.tranche.run.
# A failure goes back to the caller, which records it in the ledger and frees the lock.

- route:
    id: run
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:run
      steps:
        - setProperty: {name: run, simple: "${body}"}
        - bean: {ref: run, method: begin}            # take the job's lock, enter the run in the ledger, wait for room
        - to: direct:refresh-parameters
        - choice:
            when:
              - method: {ref: run, method: isLoad}
                steps:
                  - to: direct:load
            otherwise:
              steps:
                - bean: {ref: run, method: runBeforeStatements}
                - to: direct:export
        - setBody: {exchangeProperty: run}
        - bean: {ref: run, method: runAfterStatements}     # those that are not part of a load's transaction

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
