-- What busted wants of luasystem, for machines that `make test-cross` has no build of it for.
local clock = require("pkgrun.native.host").clock

return { gettime = clock, monotime = clock }
