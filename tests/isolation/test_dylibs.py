"""With a script that prints listings in otool's form. None of this has run on macOS."""

from bidbench.isolation import dylibs


def test_libraries_are_followed_through_search_paths_and_each_other(tmp_path, monkeypatch):
    otool = tmp_path / "otool"
    otool.write_text('#!/bin/sh\n/bin/cat "$2$1"\n')
    otool.chmod(0o755)
    monkeypatch.setattr(dylibs, "_OTOOL", str(otool))

    def made(name, *loads, search="/nowhere"):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        lines = (f"\t{one} (compatibility version 1.0.0, current version 1.0.0)\n" for one in loads)
        file.with_name(f"{file.name}-L").write_text(f"{file}:\n{''.join(lines)}")
        commands = f"     cmd LC_RPATH\n cmdsize 32\n    path {search} (offset 12)\n"
        file.with_name(f"{file.name}-l").write_text(commands)
        return file

    data = made("opt/icu/lib/libicudata.dylib")
    icu = made("opt/icu/lib/libicuuc.dylib", "@loader_path/libicudata.dylib")
    crypto = made("opt/openssl@3/lib/libcrypto.3.dylib")
    settings = made("etc/openssl@3/openssl.cnf")
    own = made("node/lib/libnode.dylib", "@rpath/libnode.dylib", icu, crypto)
    loads = "@rpath/libnode.dylib", "/usr/lib/libSystem.B.dylib"
    node = made("node/bin/node", *loads, search="@loader_path/../lib")
    assert set(dylibs.libraries_of([node])) == {own, icu, data, crypto, settings}
