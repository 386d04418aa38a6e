-- Real servers for a shared cache, on loopback, for as long as a to-be-closed variable lives.
local assert = require "luassert"
local sandbox = require "support.sandbox"

local M = {}

local FREE_PORT = 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1], end="")'

local NGINX = [[
daemon off; master_process off; pid $DIR/pid; error_log $DIR/log;
events {}
http {
  access_log $DIR/access; client_body_temp_path $DIR/body; proxy_temp_path $DIR/p; fastcgi_temp_path $DIR/f;
  uwsgi_temp_path $DIR/u; scgi_temp_path $DIR/s;
  server {
    listen 127.0.0.1:$PORT; root $DIR/www; dav_methods PUT; create_full_put_path on; client_max_body_size 0;
    location /private/ { auth_basic cache; auth_basic_user_file $DIR/users; }
    location /token/ { if ($http_authorization != "Bearer t0ken-value") { return 401; } }
    location /full/ { client_max_body_size 10; }
    location /slow/ { alias $DIR/www/open/; limit_rate 20; }
  }
}]]

local Server = {}
Server.__index = Server

function Server:__close()
  os.execute("kill -KILL " .. self.pid)
end

local function free_port(box)
  return box:ok { sandbox.judge "python", "-c", FREE_PORT }
end

local function start(box, directory, port, command, is_ready)
  local pid = box:ok { "sh", "-c", '"$@" >"$0/output" 2>&1 & echo $!', directory, command }
  local server = setmetatable({ pid = pid, url = "http://127.0.0.1:" .. port, directory = directory }, Server)
  for _ = 1, 600 do
    if box:run({ "curl", "--silent", is_ready(server.url) }).status == 0 then
      return server
    end
    box:ok "sleep 0.1"
  end
  server:__close()
  assert(false, box:read(directory .. "/output"))
end

-- The path of a server that `make setup` unpacks, or nil outside CI if it is missing.
function M.program(name)
  local program = ({ nginx = "/build/nginx/usr/sbin/nginx", minio = "/build/minio/bin/minio" })[name]
  return sandbox.has(sandbox.root .. program) and sandbox.root .. program or nil
end

-- Takes GET and PUT below /open/. /private/ wants me:s3cret-word, /token/ a bearer token; /full/ and /slow/ misbehave.
function M.nginx(box)
  local directory, port = box.outer .. "/nginx", free_port(box)
  box:write(directory .. "/conf", (NGINX:gsub("%$(%u+)", { DIR = directory, PORT = port })))
  box:write(directory .. "/users", "me:{PLAIN}s3cret-word\n")
  return start(box, directory, port, { M.program "nginx", "-e", directory .. "/log", "-c", directory .. "/conf" },
    function(url)
      return url
    end)
end

-- Has the bucket "builds", which takes only signed requests.
function M.s3(box)
  local directory, port = box.outer .. "/s3", free_port(box)
  box:ok { "mkdir", "-p", directory .. "/data" }
  local minio = { "env", "HOME=" .. directory, "MINIO_ROOT_USER=the-id", "MINIO_ROOT_PASSWORD=s3cret-key",
    "MINIO_UPDATE=off", "MINIO_BROWSER=off", M.program "minio", "server", "--address", "127.0.0.1:" .. port }
  local server = start(box, directory, port, { minio, directory .. "/data" }, function(url)
    return { "--fail", "-XPUT", "--aws-sigv4", "aws:amz:us-east-1:s3", "--user", "the-id:s3cret-key", "--header",
      "x-amz-content-sha256: UNSIGNED-PAYLOAD", url .. "/builds" }
  end)
  server.env = { AWS_ENDPOINT_URL = server.url, AWS_ACCESS_KEY_ID = "the-id", AWS_SECRET_ACCESS_KEY = "s3cret-key",
    AWS_ENDPOINT_URL_S3 = false, AWS_SESSION_TOKEN = false }
  return server
end

return M
