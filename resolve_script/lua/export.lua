-- Export Plate: renders the selected node, and shows the command that denoises it.

local ASK_FOR_FOLDER = true
local FOLDER = "MotionDenoise.Folder"
local QUIET = 524288 -- no dialog when the render ends

local function quoted(word)
	if word:match("^%-*%w[%w-]*$") then
		return word
	elseif INSTALL.windows then -- PowerShell also ends a string at a curly quote
		return "'" .. word:gsub("'", "''"):gsub("\226\128[\152-\155]", "%0%0") .. "'"
	end
	return "'" .. word:gsub("'", [['\'']]) .. "'"
end

local function command_line(arguments)
	local words = { INSTALL.windows and "&" or nil }
	for _, list in ipairs({ INSTALL.mdcore, arguments }) do
		for _, word in ipairs(list) do
			words[#words + 1] = quoted(word)
		end
	end
	return table.concat(words, " ")
end

local function home()
	return os.getenv(INSTALL.windows and "USERPROFILE" or "HOME") or ""
end

-- Nil if the user cancels.
local function ask_for_folder()
	local folder = fusion:GetData(FOLDER) or (INSTALL.movies or home()) .. "/MotionDenoise"
	if ASK_FOR_FOLDER then
		local shown, answers = pcall(function()
			return comp:AskUser("Export Plate", { { "Folder", "PathBrowse", Name = "Folder", Default = folder } })
		end)
		if shown and not answers then
			return nil
		end
		folder = shown and answers.Folder or folder
	end
	folder = folder:match("^%s*(.-)%s*$"):gsub('^"(.*)"$', "%1")
	if folder == "~" or folder:match("^~[/\\]") then
		folder = home() .. folder:sub(2)
	end
	local mapped = comp:MapPath(folder)
	if not (mapped:match("^[/\\]") or mapped:match("^%a:[/\\]")) then
		fail('The folder "%s" is not a full path. Choose one with the Browse button.', folder)
	end
	fusion:SetData(FOLDER, folder)
	return (mapped:gsub(INSTALL.windows and "[/\\]+$" or "/+$", ""))
end

-- A new folder each time, since Fusion caches frames by their names.
local function new_folder(parent, source)
	local stem, count = ("%s/%s_%s_"):format(parent, source.Name, os.date("%Y%m%d_%H%M%S")), 1
	while bmd.direxists(stem .. count) do
		count = count + 1
	end
	return stem .. count
end

local function manages_colour()
	local project = resolve and resolve:GetProjectManager():GetCurrentProject()
	if not project then
		return false
	end
	local timeline = project:GetCurrentTimeline()
	local is_custom = timeline and tonumber(timeline:GetSetting("useCustomSettings") or 0) == 1 -- text or a number
	local own = is_custom and timeline:GetSetting("colorScienceMode") or ""
	return (own ~= "" and own or project:GetSetting("colorScienceMode")) ~= "davinciYRGB"
end

-- The Saver's EXRs hold whatever the comp works in, so they cannot say this themselves.
local function encoding_of(tool)
	if manages_colour() then
		return "linear"
	end
	while upstream(tool) do
		tool = upstream(tool)
	end
	local file = tool:GetData("MediaProps.MEDIA_PATH") or (tool:GetAttrs().TOOLST_Clip_Name or {})[1] or ""
	return INSTALL.encodings[file:lower():match("%.%w+$")] or "display"
end

-- The first and last frames that the node has.
local function extent(source)
	local whole, own = comp:GetAttrs(), source:GetAttrs()
	return math.max(whole.COMPN_GlobalStart, (own.TOOLNT_Region_Start or {})[1] or -math.huge),
		math.floor(math.min(whole.COMPN_GlobalEnd, (own.TOOLNT_Region_End or {})[1] or math.huge))
end

local function save(saver, source, first, last)
	saver:ConnectInput("Input", source)
	set(saver, "OutputFormat", "OpenEXRFormat")
	set(saver, "OpenEXRFormat.Depth", 2) -- float32
	set(saver, "OpenEXRFormat.Compression", 3) -- ZIP
	set(saver, "CreateDir", 1)
	if first < 0 then
		set(saver, "SetSequenceStart", 1)
		set(saver, "SequenceStartFrame", -comp:GetAttrs().COMPN_GlobalStart)
	end
	local options = { Start = first, End = last, Tool = saver, Wait = true, HiQ = true, RenderFlags = QUIET }
	if not comp:Render(options) then
		fail("The render failed or was stopped. Check that %s shows frames %d to %d.", source.Name, first, last)
	end
end

-- Leaves the comp as it was.
local function render(source, folder, first, last)
	local before, selected, silenced, saver = comp:GetAttrs(), comp.ActiveTool, {}, nil
	comp:StartUndo("Export Plate")
	local ok, problem = pcall(function()
		for _, other in pairs(comp:GetToolList(false, "Saver")) do
			if not other:GetAttrs().TOOLB_PassThrough then
				silenced[#silenced + 1] = other
				other:SetAttrs({ TOOLB_PassThrough = true })
			end
		end
		saver = add("Saver", frame_file(folder, 0))
		save(saver, source, first, last)
	end)
	if saver then
		saver:Delete()
	end
	for _, other in ipairs(silenced) do
		other:SetAttrs({ TOOLB_PassThrough = false })
	end
	comp:SetAttrs({ COMPN_RenderStart = before.COMPN_RenderStart, COMPN_RenderEnd = before.COMPN_RenderEnd })
	comp:SetActiveTool(selected)
	comp:EndUndo(false)
	if not ok then
		error(problem, 0)
	end
end

-- File number minus comp frame. It is not documented which frame a renumbering Saver counts from, so look.
local function number_offset(folder, first, last)
	local number = math.max(first, 0)
	local highest = first < 0 and first - 2 * comp:GetAttrs().COMPN_GlobalStart or first
	while number < highest and not bmd.fileexists(frame_file(folder, number)) do
		number = number + 1
	end
	for frame = first, last do
		if not bmd.fileexists(frame_file(folder, number + frame - first)) then
			fail("Frame %d was not written to %s. Check the disk's space and permissions.", frame, folder)
		end
	end
	return number - first
end

run(function()
	local source = source_of(comp.ActiveTool) or fail("Select the node to denoise, then run this again.")
	local earliest, latest = extent(source)
	local range = comp:GetAttrs()
	local first, last = math.max(range.COMPN_RenderStart, earliest), math.min(range.COMPN_RenderEnd, latest)
	if first > last then
		fail("%s has no frames in the render range. Set the range within %d to %d.", source.Name, earliest, latest)
	end
	local parent = ask_for_folder()
	if not parent then
		return
	end
	local folder = new_folder(parent, source)
	local from, to = math.max(first - INSTALL.context, earliest), math.min(last + INSTALL.context, latest)
	render(source, folder .. "/input", from, to)
	local offset = number_offset(folder .. "/input", from, to)
	local frames = ("%d-%d"):format(first + offset, last + offset)
	local text = ("Run this in %s, then choose Script > Motion Denoise > Load Result.\n\n%s"):format(
		INSTALL.windows and "PowerShell" or "a terminal",
		command_line({
			"denoise", folder .. "/input", "-o", folder .. "/result", "--frames", frames, "--encoding", encoding_of(source),
		})
	)
	comp:StartUndo("Export Plate")
	source:SetData(PENDING, ("%d %d %d %s"):format(first, last, offset, folder .. "/result"))
	pcall(function() -- a Note outlasts the dialog
		add_note(text):SetData(NOTE_FOR, folder .. "/result")
	end)
	comp:EndUndo(true)
	show(text)
end)
