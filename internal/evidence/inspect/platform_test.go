package inspect

import (
	"strings"
	"testing"
)

func TestPlatform(t *testing.T) {
	for want, names := range map[string]string{
		"linux/amd64": `linux-amd64-lsp Tool_1.2.3_Linux_x86_64.tar.gz rg-14.1.0-x86_64-unknown-linux-musl.tar.gz
			jq-linux64 tool_Linux-64bit.tar.gz tool-linux-64-bit tool-linux-x86-64
			go1.22.386.linux-amd64.tar.gz arm-ttk-linux-x64.zip
			windows-tool-linux-amd64v3 tool-386-linux-amd64 tool_1.0_amd64.deb
			z3-4.13-x64-ubuntu-22.04.zip tool-linux-64.tar.bz2
			xpack-arm-none-eabi-gcc-13.2.1-linux-x64.tar.gz t-cp312-manylinux2014_x86_64.whl`,
		"linux/arm64": "tool-aarch64-unknown-linux-gnu.gz tool.linux.ARM64 tool_Linux_ARM_64bit tool-linuxarm64 " +
			"protoc-25.1-linux-aarch_64.zip",
		"linux/arm": "tool-armv7-unknown-linux-gnueabihf tool-linux-arm tool-arm-unknown-linux-musleabi " +
			"tool_linux_armv6l.tgz tool-linux-armhf",
		"linux/386": "tool-i686-unknown-linux-gnu tool_1.0_linux_386.tar.gz tool-linux-x86 tool-linux32 " +
			"tool-Linux-32bit",
		"linux/ppc64le": "tool-powerpc64le-unknown-linux-gnu",
		"linux/riscv64": "tool-riscv64gc-unknown-linux-gnu",
		"linux/": "tool-1.386.0-linux.tar.gz tool-linux-1.64 tool-64-linux arm-tool-1.0-linux.zip " +
			"tool-linux-all.zip",
		"darwin/amd64": "tool-x86_64-apple-darwin.tar.gz jq-osx-amd64 tool-macOS-intel.zip tool-mac-x64 " +
			"tool-macos14-x64",
		"darwin/arm64": "darwin-arm64-lsp tool-aarch64-apple-darwin tool-mac-arm.zip tool-apple-silicon.dmg",
		"darwin/universal": "tool-macos-universal.zip tool_darwin_all.tar.gz tool-universal-apple-darwin " +
			"tool-macosx-x86_64-arm64",
		"darwin/": "tool-darwin.tar.gz tool-mac.zip universal-ctags-darwin",
		"windows/amd64": "tool-win64.zip tool-win32-x64.vsix tool-x86_64-pc-windows-msvc.zip tool-x64.exe " +
			"tool-x86_64-w64-mingw32.zip tool-win64-portable.zip",
		"windows/arm64": "tool-win-arm64.zip tool-win64-arm64.zip",
		"windows/":      "tool.exe tool-win32.zip tool-1.0-win.zip",
		"android/arm64": "tool-aarch64-linux-android.tar.gz",
		"freebsd/amd64": "tool-freebsd14-amd64",
		"/amd64":        "tool-amd64",
		"/": "schema.json SHA256SUMS win-acme.zip charm-1.0.tar.gz winget.zip machine armor base64 " +
			"android-tools.zip tool-386",
	} {
		for name := range strings.FieldsSeq(names) {
			if goos, goarch := Platform(name); goos+"/"+goarch != want {
				t.Errorf("%s: got %s/%s, want %s", name, goos, goarch, want)
			}
		}
	}
}

// programs reads "path=os/arch+arch" for each program, the largest first.
func programs(text string) (list []Program) {
	for field := range strings.FieldsSeq(text) {
		path, platform, _ := strings.Cut(field, "=")
		goos, archs, _ := strings.Cut(platform, "/")
		list = append(list, Program{
			Path: path, OS: goos, Archs: strings.Split(archs, "+"), Size: int64(100 - len(list)),
			Library: strings.Contains(path, ".so"), GUI: strings.Contains(path, "setup"),
		})
	}
	return list
}

func TestContradiction(t *testing.T) {
	for _, c := range []struct {
		name, holds string
		wrong       bool
	}{
		{"tool-linux-arm64", "", false},
		{"tool", "tool=windows/386", false},
		{"tool-linux-arm64", "tool-linux-arm64=linux/amd64", true},
		{"tool-linux", "tool-linux=darwin/amd64", true},
		{"tool-arm64", "tool-arm64=linux/amd64", true},
		{"tool-darwin-amd64", "tool=/amd64", true},
		{"tool-freebsd-amd64", "tool=/amd64", false},
		{"tool-linux-amd64", "tool=freebsd/amd64", true},
		{"tool-android-arm64", "tool=linux/arm64", false},
		{"tool-darwin-arm64", "tool=darwin/amd64+arm64", false},
		{"tool-darwin-universal", "tool=darwin/amd64+arm64", false},
		{"tool-darwin-universal", "tool=darwin/arm64", true},
		{"setup-x64.exe", "setup-x64.exe=windows/386", false},
		{"tool-x64.exe", "tool-x64.exe=windows/386", true},
		{"gcc-x86_64-aarch64-linux.tgz", "bin/gcc=linux/amd64", false},
		{"tool-linux-arm64.tgz", "aid=linux/amd64 bin/tool=linux/arm64", false},
		{"tool-linux-arm64.tgz", "aid=linux/arm64 libtool.so=linux/arm64 bin/tool=linux/amd64", true},
		{"tool-linux-arm64.tgz", "tool=linux/amd64 tool-linux-arm64-aid=linux/arm64", true},
		{"tool-linux-arm64.tgz", "tool-linux-amd64=linux/amd64 tool-linux-arm64=linux/arm64", false},
		{"tool-linux-arm64.tgz", "x64/tool=linux/amd64 arm64/tool=linux/arm64", false},
		{"tool-linux-arm64.tgz", "bin/tool=linux/arm64 bin/toold=linux/amd64", true},
		{"tool-windows-arm64.zip", "tool.exe=windows/arm64 aid.exe=windows/amd64", false},
		{"tool-server-linux-arm64.tgz", "tool=linux/arm64 tool-server=linux/amd64", true},
		{"ripgrep-linux-arm64.tgz", "r/rg=linux/amd64 r/aid=linux/arm64", true},
		{"ripgrep-linux-arm64.tgz", "r/libexec/aid=linux/amd64 r/bin/rg=linux/arm64", false},
		{"ripgrep-linux-arm64.tgz", "aid-windows.exe=windows/amd64 rg=linux/arm64", false},
		{"script-linux-arm64.tgz", "lib/node_modules/x/x.exe=windows/amd64", false},
		{"script-linux-arm64.tgz", "lib/a.so=linux/amd64 lib/b.so=linux/arm64", false},
		{"libz-linux-arm64.tgz", "lib/libz.so.1=linux/amd64", true},
	} {
		if err := Contradiction(c.name, programs(c.holds)); (err != nil) != c.wrong {
			t.Errorf("%s with %s: %v", c.name, c.holds, err)
		}
	}
}
