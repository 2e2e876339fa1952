-- Applies one batch, or none of it. Redis does not roll back a script that
-- fails midway, so all that can fail comes before or at the first write.
--
-- KEYS: meta, versions, receipts, journal, then one for each record check, index
--       check and write, in that order.
-- ARGV: the six below, then a version for each check, then an op and a value
--       for each write. Versions are strings of 14 hex digits, or empty for 0.
--       A record's may be followed by the value that it must hold.
local meta, versions, receipts, journal = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local format, id, channel, notice = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local records, indexes = tonumber(ARGV[5]), tonumber(ARGV[6])
local checks = records + indexes
local writes = #KEYS - 4 - checks

-- Far longer than a client goes on resending.
local RECEIPT_SECONDS = 300

local function write(n)
  local at = 5 + checks + 2 * n
  return ARGV[at], KEYS[4 + checks + n], ARGV[at + 1]
end

local function checks_pass()
  for n = 1, checks do
    local key, version = KEYS[4 + n], nil
    if n <= records then
      version = redis.call('GETRANGE', key, '0', #ARGV[6 + n] > 14 and '-1' or '13')
    else
      version = redis.call('HGET', versions, key) or ''
    end
    if version ~= ARGV[6 + n] then return false end
  end
  return true
end

if writes == 0 then
  return checks_pass() and 'applied' or 'conflict'
end

-- A copy of a commit gets the first one's answer. That goes for a conflict too:
-- a copy delayed in the network must not apply after the client has moved on.
if redis.call('ZSCORE', receipts, id .. '+') then return 'applied' end
if redis.call('ZSCORE', receipts, id .. '-') then return 'conflict' end

local stored_format = redis.call('HGET', meta, 'format')
if stored_format and tonumber(stored_format) > tonumber(format) then return 'newer' end

local now = redis.call('TIME')[1]
if not checks_pass() then
  redis.call('ZADD', receipts, now, id .. '-')
  return 'conflict'
end

-- Counting is how to fail now on a key of the wrong type.
redis.call('HLEN', versions)
local dumping = redis.call('LLEN', journal) > 0
local grows = false
for n = 1, writes do
  local op, key, value = write(n)
  if op ~= 'P' and op ~= 'D' then redis.call('ZCARD', key) end
  grows = grows or op == '+' or op == 'A' or (op == 'P' and redis.call('STRLEN', key) < 14 + #value)
end
if redis.acl_check_cmd then -- Redis 7 and later
  for _, command in ipairs({ 'SET', 'DEL', 'ZADD', 'ZREM', 'HSET', 'HDEL', 'ZREMRANGEBYSCORE' }) do
    if not redis.acl_check_cmd(command, meta, '0', '0') then
      return redis.error_reply('NOPERM this user may not run ' .. command)
    end
  end
end

-- A full Redis refuses a script's first write if that could take memory, and
-- no write after it. So a batch that grows the store starts with HINCRBY, and
-- any other starts with the trim: it can still make room, or renew a lease.
local oldest = tonumber(now) - RECEIPT_SECONDS
if not grows then redis.call('ZREMRANGEBYSCORE', receipts, '-inf', oldest) end
local version = string.format('%014x', redis.call('HINCRBY', meta, 'commit', 1))
if grows then redis.call('ZREMRANGEBYSCORE', receipts, '-inf', oldest) end
redis.call('ZADD', receipts, now, id .. '+')
if not stored_format then redis.call('HSET', meta, 'format', format) end

-- The indexes written are stamped together, as each call costs more than its work.
local stamps, removed_from = {}, {}
local function stamp(key)
  stamps[#stamps + 1] = key
  stamps[#stamps + 1] = version
  if #stamps == 1000 then -- unpack has a limit
    redis.call('HSET', versions, unpack(stamps))
    stamps = {}
  end
end

for n = 1, writes do
  local op, key, value = write(n)
  if op == 'P' then
    redis.call('SET', key, version .. value)
  elseif op == 'D' then
    redis.call('DEL', key)
  elseif op == '-' then
    redis.call('ZREM', key, value)
    stamp(key)
    removed_from[key] = true
  else
    if op == 'A' then op, value = '+', version .. string.format('%06x', n - 1) .. value end
    redis.call('ZADD', key, 0, value)
    stamp(key)
  end
  if dumping then redis.call('RPUSH', journal, op .. key .. '\0' .. value) end
end
if #stamps > 0 then redis.call('HSET', versions, unpack(stamps)) end
for key in pairs(removed_from) do
  if redis.call('ZCARD', key) == 0 then redis.call('HDEL', versions, key) end
end

-- A notice is a hint, so failing to send it does not fail the commit.
redis.pcall('PUBLISH', channel, notice)
return 'applied'
