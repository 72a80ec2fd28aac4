# The work goes on in Rust, on threads of its own. R meanwhile waits for events in a loop, so
# that it notices an interrupt, and runs a user's detector on its own thread.

analyse <- function(command, table, assay, options, second = NULL, table_option = "table",
                    sheet_option = "samples") {
  input <- table_input(table, assay)
  sheets <- list()
  if (is.null(options[[sheet_option]]) && !is.null(input$about_samples)) {
    sheets$colData <- as_frame(input$about_samples)
  }
  # Columns without names can only be matched by their order.
  if (!is.character(table) && is.null(input$names) && is_tabular(options[[sheet_option]])) {
    sheets[[sheet_option]] <- as_frame(options[[sheet_option]])
    options[[sheet_option]] <- NULL
  }
  options[[table_option]] <- input$table
  run(command, options, second, sheets, input$names)
}

# `second` names the attribute that takes the command's second table.
run <- function(command, options, second = NULL, sheets = list(), samples = NULL) {
  options <- Filter(Negate(is.null), options)
  if (length(options) > 0 && (is.null(names(options)) || !all(nzchar(names(options))))) {
    fail("every further option needs its name, as in fdr_level = 0.1")
  }
  detectors <- Filter(is.function, c(options[["method"]]))
  options <- Map(plain, names(options), options, list(samples))
  job <- checked(.Call(wrap__start, command, options, sheets))$run
  on.exit(.Call(wrap__finish, job))

  summary <- character()
  repeat {
    event <- checked(.Call(wrap__next_event, job))
    switch(event$kind,
      working = Sys.sleep(0), # R looks for an interrupt here
      said = message(summary[length(summary) + 1] <- event$text),
      score = checked(.Call(wrap__answer, job, scores(detectors[[event$detector]], event))),
      done = break
    )
  }
  results <- data_frame(event$columns)
  attr(results, "summary") <- summary
  if (!is.null(second)) {
    attr(results, second) <- data_frame(checked(.Call(wrap__second_table, job))$columns)
  }
  results
}

scores <- function(detector, block) {
  found <- detector(matrix(block$values, ncol = length(block$times)), block$times)
  if (!is.numeric(found) && !is.logical(found)) {
    fail("a detector must return numbers")
  }
  as.double(found)
}

data_frame <- function(columns) {
  list2DF(lapply(columns, function(cells) {
    if (is.list(cells)) as.character(cells$distinct)[cells$index] else cells
  }))
}

checked <- function(reply) {
  if (reply$kind == "error") fail(reply$text)
  reply
}

fail <- function(...) {
  stop(errorCondition(paste0(...), class = "rhythm_error"))
}
