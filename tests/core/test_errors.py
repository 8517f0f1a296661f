import pickle

from sensetag.core.errors import InputError, Option


def test_options_are_spelt_for_their_reader_and_a_path_is_left_alone():
    error = InputError("runs --old", 3, "give ", Option("header", False), " or ", Option("output"))
    error = pickle.loads(pickle.dumps(error))
    assert str(error) == "runs --old, line 3: give `header=False` or `output`"
    assert error.for_command_line == "runs --old, line 3: give --no-header or -o"
