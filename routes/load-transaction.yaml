# One try at a load: one transaction, on one connection. Failures go back to load.yaml.

- route:
    id: load-transaction
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:load-transaction
      steps:
        - filter:                                    # creates and locks the target; false if all was loaded before
            method: {ref: load, method: claimReceipts}
            steps:
              - to: direct:plan-load
              - bean: {id: delete, ref: load, method: deleteReplacedRows}
              - bean: {ref: load, method: makeConstraintsImmediate}
              - bean: {ref: load, method: deleteMissingKeys}
              - to: direct:write-load
              - bean: {ref: load, method: deleteFormerParents}           # missing keys that other rows referred to
              - filter:                              # false if only rejected rows named a window: load.yaml starts over
                  method: {ref: load, method: deletedRightly}
                  steps:
                    - to: direct:balance-load
                    - bean: {ref: load, method: settleErrorRows}
                    - bean: {id: commit, ref: load, method: commit}

- route:
    id: plan-load
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:plan-load
      steps:
        - split:
            method: {ref: load, method: beforeStatements}
            stopOnException: true
            steps:
              - to: direct:load-statement
        - bean: {id: contract, ref: load, method: fitContract}     # columns and windows
        - bean: {ref: load, method: findMissingKeys}               # a first pass, for `delete-missing`
        - bean: {ref: load, method: surveyForRules}                # and one for `unique` and `determines`

- route:
    id: write-load
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:write-load
      steps:
        - split:
            method: {ref: load, method: windowsOrFiles}
            stopOnException: true
            steps:
              - bean: {id: load-slice, ref: load, method: write}   # read, check, insert; rejects are dead-lettered
        - bean: {ref: load, method: balanceSource}                 # read = written + rejected; the reject limit

- route:
    id: balance-load
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:balance-load
      steps:
        - bean: {ref: load, method: balanceTarget}                 # the target has just what was written; max-shrink
        - split:
            method: {ref: load, method: afterStatements}
            stopOnException: true
            steps:
              - to: direct:load-statement

- route:
    id: load-statement
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:load-statement
      steps:
        - choice:
            when:
              - method: {ref: load, method: isInTransaction}
                steps:
                  - bean: {ref: load, method: runInTransaction}
            otherwise:
              steps:
                - bean: {ref: load, method: onItsOwnConnection}
                - to: direct:statement
