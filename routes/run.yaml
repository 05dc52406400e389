# Every run starts here, whether Quartz, a dropped file, the API or the command line asked for it.
# The message is its entry in the ledger, which holds the job's lock. `ref` names a class of steps
# in dev.tranche.engine.

- route:
    id: run
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:run
      steps:
        - setProperty: {name: entry, simple: "${body}"}
        - doTry:
            steps:
              - bean: {ref: run, method: awaitTurn}          # the server's `max-runs`
              - to: direct:refresh-parameters
              - filter:
                  method: {ref: files, method: readsAStore}
                  steps:
                    - to: direct:fetch
              - choice:
                  when:
                    - method: {ref: run, method: isLoad}
                      steps:
                        - to: direct:load
                    - method: {ref: run, method: isCommand}
                      steps:
                        - to: direct:command
                  otherwise:
                    steps:
                      - to: direct:export
              - bean: {ref: files, method: noteLoaded}       # so that they are not fetched again; `move-to`
              - bean: {ref: run, method: recordSuccess}      # in the ledger; frees the lock
            doCatch:
              - exception: [java.lang.Throwable]
                steps:
                  - bean: {ref: files, method: noteRefused}
                  - bean: {ref: run, method: recordFailure}
        - bean: {id: announce, ref: run, method: announce}   # to the job's webhooks

# The body is the `after` statements that commit by themselves.
- route:
    id: after-statements
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:after-statements
      steps:
        - bean: {ref: run, method: release}                  # the run's connections, and their locks
        - doTry:
            steps:
              - split:
                  simple: "${body}"
                  stopOnException: true
                  steps:
                    - to: direct:statement
            doCatch:
              - exception: [java.lang.Exception]
                steps:
                  - bean: {ref: run, method: failAfterCommit}
