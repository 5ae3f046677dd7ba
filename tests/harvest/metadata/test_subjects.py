from harvest.metadata.cleaning import clean


def test_a_headings_full_stop_goes_and_an_abbreviations_stays():
    subjects = ["Business.", "Business", "Computer networks .", "U.S.", "Bacillus spp."]

    assert clean({"subject": subjects}).subjects == ["Business", "Computer networks", "U.S.", "Bacillus spp."]
