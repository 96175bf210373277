# Serves C5.0, through the package C50. __init__.py gives the protocol.
#
# The package writes the table as text in R, and hands that to the C program. The first
# fit of a table notes this call, and later ones repeat it without the conversion.

SECONDS_A_TURN <- 0.05

seconds_of <- function(work) {
  start <- Sys.time() # R's processor clock counts only whole milliseconds.
  force(work)
  as.numeric(Sys.time() - start, units = "secs")
}

fit_and_note <- C50:::C5.0.default
environment(fit_and_note) <- list2env(parent = asNamespace("C50"), list(
  .C = function(...) {
    noted <<- list(...)
    first_seconds <<- seconds_of(result <- do.call(.C, noted))
    result
  }
))

load_table <- function(request) {
  n_rows <- as.integer(request[2])
  counts <- as.integer(c(strsplit(request[6], ",")[[1]], request[4]))
  path <- paste(request[-(1:6)], collapse = " ")
  cells <- readBin(path, "double", n_rows * length(counts), endian = "little")
  table <- as.data.frame(matrix(replace(cells, is.nan(cells), NA), n_rows, byrow = TRUE))
  table[] <- Map(function(column, count) {
    if (count) factor(column, 1:count - 1, paste0("c", 1:count)) else column
  }, table, counts)
  X <<- table[-length(counts)]
  y <<- table[[length(counts)]]
  training <<- seq_len(as.integer(request[3]))
  noted <<- NULL
  "ready"
}

fit <- function() {
  times <- c()
  if (is.null(noted)) {
    rows <- X[training, ]
    whole_seconds <<- seconds_of(model <<- fit_and_note(rows, y[training]))
    times <- first_seconds
  }
  while (sum(times) < SECONDS_A_TURN) times <- c(times, seconds_of(do.call(.C, noted)))
  min(times)
}

assess <- function() {
  accuracy <- mean(C50::predict.C5.0(model, X[-training, ]) == y[-training])
  c(accuracy, model$size, whole_seconds)
}

cat(sprintf("C50 %s on R %s\n", packageVersion("C50"), getRversion()))
input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  request <- strsplit(line, " ")[[1]]
  cat(switch(request[1], load = load_table(request), fit = fit(), assess()), "\n")
  flush(stdout())
}
