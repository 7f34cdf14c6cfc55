"""`ckit profile --from`: profilers' files against an independent reading of them, and the page."""

import collections
import csv
import gzip
import html.parser
import json
import re
import shutil
import sqlite3
import subprocess

import pytest

COUNTER_ROWS = """\
Dispatch_Id,Grid_Size,Kernel_Name,Workgroup_Size,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp
1,4096,"{name}",256,SQ_LDS_BANK_CONFLICT,{conflicts},1000,{end}
1,4096,"{name}",256,SQ_INSTS_LDS,576,1000,{end}
"""


def recording(path, name="transpose(float*)", conflicts=7168, end=12000):
    path.write_text(COUNTER_ROWS.format(name=name.replace('"', '""'), conflicts=conflicts, end=end))
    return path


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def totals(profile):
    """What does not depend on how names are demangled."""
    return sorted(
        (k["dispatches"], k["time"] and k["time"]["total_ns"], sorted(k["counters"].items())) for k in profile["kernels"]
    )


def expected_totals(rows):
    dispatches, counters = collections.defaultdict(dict), collections.defaultdict(collections.Counter)
    for number, row in enumerate(rows):
        time = int(row["End_Timestamp"]) - int(row["Start_Timestamp"]) if "End_Timestamp" in row else None
        dispatches[row["Kernel_Name"]][row["Dispatch_Id"] if "Counter_Name" in row else number] = time
        if "Counter_Name" in row:
            counters[row["Kernel_Name"]][row["Counter_Name"]] += float(row["Counter_Value"])
    return sorted(
        (len(times), None if None in times.values() else sum(times.values()), sorted(counters[name].items()))
        for name, times in dispatches.items()
    )


def test_a_counter_file_is_diagnosed(ckit, tmp_path):
    path = recording(tmp_path / "7_counter_collection.csv")
    profile = ckit.json("profile", "--from", path)
    assert profile["source"] == "measured"
    assert totals(profile) == expected_totals(rows_of(path))
    assert "7,168 bank conflicts over 576 LDS instructions" in ckit("profile", "--from", tmp_path).stdout


def test_a_truncated_file_says_so_and_fails(ckit, tmp_path):
    whole = recording(tmp_path / "whole.csv").read_bytes()
    for name, data in {"cut.csv": whole[:-20], "cut.csv.gz": gzip.compress(whole)[:-12]}.items():
        (tmp_path / name).write_bytes(data)
        assert "truncated" in ckit("profile", "--from", tmp_path / name, status=1).stdout


@pytest.mark.parametrize(
    "words, cause",
    [
        ([], "nothing to profile"),
        (["--from", "absent.csv"], "No such file"),
        (["--from", "."], "no file in the folder"),
        (["--from", "x.csv", "k.hip"], "--from goes without"),
        (["--kernel", "(", "k.hip"], "no regular expression"),
    ],
)
def test_bad_usage_names_its_cause(ckit, words, cause):
    assert cause in ckit("profile", *words, status=2).stderr


def test_every_rocprofv3_table_reads_as_python_reads_it(ckit, shared_data):
    paths = sorted((shared_data / "rocprofv3").glob("*.csv"))
    assert paths
    for path in paths:
        rows, profile = rows_of(path), ckit.json("profile", "--from", path)
        if "Kernel_Name" in rows[0]:
            assert totals(profile) == expected_totals(rows), path
        elif "Agent_Type" in rows[0]:
            assert profile["device"]["target"] == rows[-1]["Name"]
        else:
            listed = profile["kernels" if "kernel_stats" in path.name else "activities"]
            expected = (int(r.get("TotalDurationNs") or int(r["End_Timestamp"]) - int(r["Start_Timestamp"])) for r in rows)
            assert sum(each["time"]["total_ns"] for each in listed) == sum(expected), path


def test_real_json_reads_as_python_reads_it(ckit, shared_data):
    path = shared_data / "rocprofv3" / "gfx950-908_results.json.gz"
    dispatches = json.loads(gzip.decompress(path.read_bytes()))["rocprofiler-sdk-tool"][0]["buffer_records"]["kernel_dispatch"]
    profile = ckit.json("profile", "--from", path)
    assert sum(k["dispatches"] for k in profile["kernels"]) == len(dispatches)
    assert sum(k["time"]["total_ns"] for k in profile["kernels"]) == sum(
        each["end_timestamp"] - each["start_timestamp"] for each in dispatches
    )
    assert profile["peaks"] == "MI350X"


@pytest.mark.parametrize(
    "name, target, timed, reads",
    [
        ("MI200", "gfx90a", True, True),
        ("MI300X_A1", "gfx942", False, True),  # a spreadsheet rounded its timestamps
        ("MI300X_A1_rocpd", "gfx942", True, True),
        ("MI350", "gfx950", True, False),  # it lacks the counters by request size
    ],
)
def test_rocprof_compute_sees_three_copies_of_8_mb(ckit, shared_data, name, target, timed, reads):
    profile = ckit.json("profile", "--from", shared_data / "rocprof-compute" / f"vcopy-{name}-pmc_perf.csv")
    [kernel] = profile["kernels"]
    assert kernel["name"] == "vecCopy(double*, double*, double*, int, int)"
    assert (profile["device"]["target"], kernel["dispatches"], kernel["time"] is not None) == (target, 3, timed)
    assert kernel["counters"]["SQ_WAVES"] == 3 * 16384
    assert kernel["metrics"]["coalescing"]["value"] == 100
    assert ("bytes_read" in kernel["metrics"]) == reads
    if reads:
        assert kernel["metrics"]["bytes_read"]["value"] == pytest.approx(3 * 2**23, rel=0.01)
        assert kernel["roofline"]["bound"] == "memory"


def test_a_rocpd_database_is_read_through_its_views_without_its_environment(ckit, tmp_path):
    path = tmp_path / "7_results.db"
    with sqlite3.connect(path) as database:
        database.executescript("""
            CREATE TABLE rocpd_info_process AS SELECT '{"TOKEN": "secret"}' AS environment;
            CREATE TABLE rocpd_info_agent AS SELECT 'gfx942' name, 'MI325X' product_name, '{"cu_count": 304}' extdata;
            CREATE TABLE runs AS SELECT 700 duration UNION SELECT 300;
            CREATE VIEW kernels AS SELECT 'k(int)' name, duration, 512 grid_x, 2 grid_y, 1 grid_z, 256 workgroup_x,
                1 workgroup_y, 1 workgroup_z, 32768 lds_size, 0 scratch_size FROM runs;
            CREATE VIEW kernel_symbols AS
                SELECT 'k(int)' display_name, 40 arch_vgpr_count, 0 accum_vgpr_count, 32 sgpr_count;
            CREATE VIEW counters_collection AS SELECT 'k(int)' kernel_name, 'SQ_WAVES' counter_name, 16 value FROM runs;
        """)
    profile = ckit.json("profile", "--from", tmp_path)
    assert totals(profile) == [(2, 1000, [("SQ_WAVES", 32)])]
    assert profile["peaks"] == "MI325X"
    assert profile["kernels"][0]["resources"]["occupancy"]["limited_by"] == ["LDS bytes"]
    assert "secret" not in json.dumps(profile)

    path.write_bytes(path.read_bytes()[:5000])
    assert "truncated" in ckit("profile", "--from", path, status=2).stderr


def test_save_and_compare_show_before_and_after(ckit, tmp_path):
    ckit("profile", "--from", recording(tmp_path / "a.csv"), "--save", "before.json")
    after = recording(tmp_path / "b.csv", conflicts=3072, end=6500)
    text = ckit("profile", "--from", after, "--compare", "before.json").stdout
    assert re.search(r"time +11.0 us +5.50 us +-50.0%", text)
    assert re.search(r"SQ_LDS_BANK_CONFLICT +7,168 +3,072 +-57.1%", text)
    assert totals(ckit.json("profile", "--from", "before.json")) == expected_totals(rows_of(tmp_path / "a.csv"))


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def in_chromium(path):
    """The page as Chromium has it after loading."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--no-first-run"]
    command = ["chromium", *flags, f"--user-data-dir={path.parent / 'browser'}", "--dump-dom", path.as_uri()]
    return Page(subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout)


def test_the_page_is_self_contained_and_names_stay_text(ckit, tmp_path):
    name = 'k<b>"</title></svg><script>document.write(1)</script><img src=x>&amp;'
    ckit("profile", "--from", recording(tmp_path / "<i>.csv", name), "--html", tmp_path / "page.html")
    page = in_chromium(tmp_path / "page.html")
    assert name in page.text
    assert not {"script", "img", "i", "link"} & {tag for tag, _ in page.tags}
    assert not any({"src", "href"} & set(attributes) for _, attributes in page.tags)
    assert [attributes["aria-label"] for tag, attributes in page.tags if tag == "svg"] == ["cost by kernel"]
