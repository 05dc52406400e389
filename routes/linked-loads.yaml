# A family's loads whose targets refer to each other. Each is a run of its own, and together they are one
# transaction. The steps are those of load-transaction.yaml, each taken by every load in turn.

- route:
    id: linked-loads
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:linked-loads
      steps:
        - setProperty: {name: linked, simple: "${body}"}
        - split:
            method: {ref: linked, method: entries}
            steps:
              - filter:
                  method: {ref: linked, method: isUnderWay}
                  steps:
                    - setProperty: {name: entry, simple: "${body}"}
                    - doTry:
                        steps:
                          - to: direct:refresh-parameters
                          - bean: {ref: load, method: start}
                          - bean: {ref: linked, method: add}
                        doCatch:
                          - exception: [java.lang.Throwable]
                            steps:
                              - bean: {ref: linked, method: fail}
        - loop:
            doWhile: true
            method: {ref: linked, method: needsTry}
            steps:
              - doTry:
                  steps:
                    - to: direct:linked-transaction
                  doCatch:
                    - exception: [java.lang.Throwable]
                      steps:
                        - bean: {ref: linked, method: giveUpTry}   # the others start over, without the one that failed
        - bean: {ref: linked, method: release}
        - split:
            method: {ref: linked, method: entries}
            steps:
              - filter:
                  method: {ref: linked, method: isUnderWay}
                  steps:
                    - setProperty: {name: entry, simple: "${body}"}
                    - doTry:
                        steps:
                          - bean: {ref: linked, method: takeUp}
                          - bean: {ref: load, method: statementsAfterCommit}
                          - to: direct:after-statements
                          - bean: {ref: run, method: recordSuccess}
                        doCatch:
                          - exception: [java.lang.Throwable]
                            steps:
                              - bean: {ref: run, method: recordFailure}

- route:
    id: linked-transaction
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:linked-transaction
      steps:
        - bean: {ref: linked, method: begin}
        - split:
            method: {ref: linked, method: parentsFirst}
            stopOnException: true
            steps:
              - bean: {ref: linked, method: turnTo}
              - to: direct:plan-load
        - bean: {ref: linked, method: deferCycles}
        - split:
            method: {ref: linked, method: childrenFirst}
            stopOnException: true
            steps:
              - bean: {ref: linked, method: resume}
              - bean: {ref: load, method: deleteReplacedRows}
              - bean: {ref: load, method: deleteMissingKeys}
        - split:
            method: {ref: linked, method: parentsFirst}
            stopOnException: true
            steps:
              - bean: {ref: linked, method: resume}
              - to: direct:write-load
              - bean: {ref: load, method: settleErrorRows}
        - split:
            method: {ref: linked, method: childrenFirst}
            stopOnException: true
            steps:
              - bean: {ref: linked, method: resume}
              - bean: {ref: load, method: deleteFormerParents}
        - bean: {ref: linked, method: checkCycles}
        - split:
            method: {ref: linked, method: parentsFirst}
            stopOnException: true
            steps:
              - bean: {ref: linked, method: resume}
              - to: direct:balance-load
        - bean: {id: commit-linked, ref: linked, method: commit}
