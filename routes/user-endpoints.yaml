# For the user's own routes in config/routes. They may also consume direct:tranche-finished.

- route:
    id: tranche-run
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:tranche-run
      steps:
        - bean: {ref: userRoutes, method: runJob}
