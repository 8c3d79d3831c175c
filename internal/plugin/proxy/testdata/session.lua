-- Opens a config in Neovim, and prints what a user would see before and after mending its one error.
local launch, file, mended = arg[1], arg[2], arg[3]
vim.cmd.edit(vim.fn.fnameescape(file))
local id = vim.lsp.start({ name = "plugin", cmd = { launch }, root_dir = vim.fn.getcwd() })

local function await(what, done)
  assert(vim.wait(30000, done, 5), "timed out waiting for " .. what)
end

await("a diagnostic", function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
local marked = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})
io.write("marked: ", marked[1], "\n")

local client = vim.lsp.get_client_by_id(id)
assert(client.server_capabilities.hoverProvider, "hover is not on offer")
local at = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = 0, character = 2 } }
io.write("hover: ", client:request_sync("textDocument/hover", at, 30000, 0).result.contents.value, "\n")

vim.api.nvim_buf_set_text(0, found.lnum, found.col, found.end_lnum, found.end_col, { mended })
await("it to clear", function() return #vim.diagnostic.get(0) == 0 end)
io.write("cleared\n")

client:stop()
await("the end", function() return vim.lsp.get_client_by_id(id) == nil end)
