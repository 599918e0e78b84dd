from polycert_grammar import tables


def table_of(parser):
    return parser.parser.parser.parser.parse_table


def shape(rule):
    dropped = [symbol.is_term and symbol.filter_out for symbol in rule.expansion]
    return rule, rule.alias, rule.options.expand1, dropped


def test_the_saved_tables_are_those_of_the_grammar_which_has_no_conflict():
    saved, built = table_of(tables.load()), table_of(tables.build(strict=True))
    # States are numbered differently on each build, so walk both automata in step.
    twins = {saved.start_states["start"]: built.start_states["start"]}
    pending = list(twins)
    while pending:
        state = pending.pop()
        ours, theirs = saved.states[state], built.states[twins[state]]
        assert ours.keys() == theirs.keys()
        for symbol, (action, target) in ours.items():
            other_action, other_target = theirs[symbol]
            assert action is other_action
            if not isinstance(target, int):
                assert shape(target) == shape(other_target)
            elif target in twins:
                assert twins[target] == other_target
            else:
                twins[target] = other_target
                pending.append(target)
    assert len(twins) == len(built.states)
