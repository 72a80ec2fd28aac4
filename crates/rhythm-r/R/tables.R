# Matrices, data frames and SummarizedExperiments as the frames that the engine reads.

# The table, the names of its columns, and what else is known of its samples from left to right.
table_input <- function(table, assay) {
  if (inherits(table, "SummarizedExperiment")) {
    return(experiment_input(table, if (is.null(assay)) 1 else assay))
  }
  if (!is.null(assay)) {
    fail("`assay` is for a SummarizedExperiment")
  }
  if (is.character(table) && length(table) == 1) {
    return(list(table = path.expand(table)))
  }
  if (is.numeric(table) && is.null(dim(table))) {
    table <- t(table)
  }
  if (!is_tabular(table)) {
    fail("a table is a matrix, a data frame, a SummarizedExperiment or the path of a file")
  }
  list(table = as_frame(table), names = colnames(table))
}

experiment_input <- function(experiment, assay) {
  values <- SummarizedExperiment::assay(experiment, assay)
  words <- Filter(Negate(is.numeric), simple_columns(SummarizedExperiment::rowData(experiment)))
  ids <- if (!is.null(rownames(values))) list(id = rownames(values))
  about <- simple_columns(SummarizedExperiment::colData(experiment))
  list(
    table = matrix_frame(values, c(ids, words)),
    names = colnames(values),
    about_samples = if (length(about) > 0) list2DF(about)
  )
}

simple_columns <- function(frame) {
  Filter(function(column) is.atomic(column) && is.null(dim(column)), as.list(frame))
}

is_tabular <- function(value) {
  length(dim(value)) == 2
}

as_frame <- function(table) {
  if (inherits(table, "DataFrame") || (is.matrix(table) && is.character(table))) {
    table <- as.data.frame(table, optional = TRUE)
  }
  if (!is.data.frame(table)) {
    return(matrix_frame(table, row_names(table)))
  }
  columns <- simple_columns(table)
  if (length(columns) < length(table)) {
    fail("a column of this data frame is itself a list or a matrix")
  }
  # R takes a column of nothing but NA for logical.
  is_number <- vapply(columns, function(column) is.numeric(column) || all(is.na(column)), NA)
  # What is left of the row numbers after filtering is no id, where there is another.
  is_numbering <- !is.character(attr(table, "row.names"))
  ids <- if (!is_numbering || (all(is_number) && .row_names_info(table) > 0)) row_names(table)
  numbers <- unlist(lapply(columns[is_number], as.double), use.names = FALSE)
  places <- c(seq_along(ids), which(!is_number) + length(ids))
  frame(nrow(table), names(columns)[is_number], numbers, c(ids, columns[!is_number]), places)
}

# As a column without a heading, which is how R writes them.
row_names <- function(table) {
  if (!is.null(rownames(table))) stats::setNames(list(rownames(table)), "")
}

matrix_frame <- function(values, texts) {
  values <- as.matrix(values)
  if (!is.numeric(values) && !is.logical(values)) {
    fail("a table holds numbers, not values of type ", typeof(values))
  }
  names <- colnames(values)
  if (is.null(names)) {
    names <- sprintf("column%d", seq_len(ncol(values)))
  }
  frame(nrow(values), names, values, texts, seq_along(texts))
}

# `numbers` go column by column, and `places` say where the `texts` stand among all columns.
frame <- function(rows, names, numbers, texts, places) {
  parts <- list(
    rows = rows, names = text(names),
    numbers = if (is.double(numbers)) numbers else as.double(numbers),
    texts = lapply(texts, text), headings = text(names(texts)), places = as.integer(places)
  )
  structure(parts, class = "rhythm_frame")
}

text <- function(cells) {
  # R would leave the clock off a time that falls at midnight.
  if (inherits(cells, "POSIXt")) {
    cells <- format(cells, "%Y-%m-%d %H:%M:%S")
  }
  cells <- as.character(cells)
  cells[is.na(cells)] <- ""
  enc2utf8(cells)
}
