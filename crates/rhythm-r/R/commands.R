# Each function is the command of the same name. NULL leaves an option at the command's default.

detect <- function(table, times = NULL, samples = NULL, group = NULL, period = NULL, method = NULL,
                   ..., fitted = NULL, assay = NULL) {
  options <- list(
    times = times, samples = samples, group = group, period = period, method = method,
    fitted = if (!is.logical(fitted)) fitted, ...
  )
  analyse("detect", table, assay, options, second = if (isTRUE(fitted)) "fitted")
}

compare <- function(table, times = NULL, samples = NULL, group = NULL, period = NULL,
                    reference = NULL, ..., assay = NULL) {
  options <- list(
    times = times, samples = samples, group = group, period = period, reference = reference, ...
  )
  analyse("compare", table, assay, options)
}

period <- function(table, times = NULL, period = NULL, ..., assay = NULL) {
  options <- list(times = times, period = period, ...)
  analyse("period", table, assay, options, second = "group_results")
}

# These two hide functions of stats, to which they pass any call that is meant for those.

simulate <- function(object, ..., times = NULL, rows = NULL, amplitude = NULL) {
  if (!missing(object)) {
    return(stats::simulate(object, ...))
  }
  run("simulate", list(times = times, rows = rows, amplitude = amplitude, ...), second = "truth")
}

power <- function(lambda, ..., times = NULL, replicates = NULL, amplitude = NULL, pilot = NULL,
                  assay = NULL) {
  if (!missing(lambda)) {
    return(stats::power(lambda, ...))
  }
  options <- list(times = times, replicates = replicates, amplitude = amplitude, ...)
  if (is.null(pilot)) {
    return(run("power", options))
  }
  analyse("power", pilot, assay, options, table_option = "pilot", sheet_option = "pilot_samples")
}

rhythm_options <- function(command = c("detect", "compare", "period", "simulate", "power")) {
  as.data.frame(.Call(wrap__describe_options, match.arg(command)))
}
