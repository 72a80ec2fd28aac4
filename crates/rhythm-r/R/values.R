# The values of options, in the few kinds that the engine takes: a frame, the name of a function,
# named columns, a list, or one flag, number or word.
plain <- function(option, value, samples = NULL) {
  if (inherits(value, "rhythm_frame")) {
    return(value)
  }
  if (option == "method") {
    return(plain_methods(c(value)))
  }
  is_about_samples <- option %in% c("group", "modifier", "subject", "covariate")
  if (is.list(value) && is_about_samples && !is.null(names(value))) {
    columns <- lapply(value, function(cells) entries(option, cells, samples))
    return(structure(columns, names = text(names(columns)), class = "rhythm_columns"))
  }
  if (is_tabular(value)) {
    return(as_frame(value))
  }
  if (is.list(value) && !inherits(value, "POSIXt")) {
    return(unname(lapply(value, plain, option = option)))
  }
  all <- entries(option, value, samples)
  if (length(all) == 1) all[[1]] else all
}

entries <- function(option, value, samples) {
  # A vector that is named by the samples follows those names, not its own order.
  named <- samples[samples %in% names(value)]
  if (length(named) > 1 && !anyDuplicated(named) && !anyDuplicated(names(value))) {
    value <- value[named]
  }
  if (is.numeric(value)) {
    return(as.list(as.double(value)))
  }
  if (is.logical(value)) {
    return(as.list(unname(value)))
  }
  if (!is.character(value) && !is.factor(value) && !inherits(value, c("POSIXt", "Date"))) {
    fail("`", option, "` cannot take a ", class(value)[1])
  }
  words <- text(value)
  as.list(ifelse(startsWith(words, "~/"), path.expand(words), words))
}

plain_methods <- function(methods) {
  names <- if (is.null(names(methods))) character(length(methods)) else names(methods)
  one <- function(method, name) {
    if (!is.function(method)) {
      return(text(method))
    }
    structure(text(if (nzchar(name)) name else "function"), class = "rhythm_function")
  }
  unname(Map(one, methods, names))
}
