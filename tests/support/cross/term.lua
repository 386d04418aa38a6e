-- What busted wants of lua-term, for machines that `make test-cross` has no build of it for. Reports go to files.
return {
  isatty = function()
    return false
  end,
}
