// FINDER(name) for each trw_finder_name of pictures; at most seven. This list is included once for
// each use.

FINDER(tim)
FINDER(tim2)
FINDER(uploads)
