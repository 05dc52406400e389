# A job that is just a program. The message brings the program and its arguments, so nothing of the
# user's becomes part of a URI, and no shell reads them.

- route:
    id: command
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:command
      steps:
        - to:
            uri: exec:program
            parameters:
              binding: "#bean:commands"            # from the run to the command, and from its result to the run
              commandExecutor: "#bean:commands"    # keeps only the end of the output, and heeds a cancellation
