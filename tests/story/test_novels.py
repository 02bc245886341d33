from scripts.evaluate_chapters import baseline, detected, evaluate


def test_chapters_of_the_reference_novels(shared):
    novels = shared / "data" / "novels"
    assert [name for name, (start, _) in evaluate(novels, detected).items() if start] == []
    assert any(start for start, _ in evaluate(novels, baseline).values())
