"""``klondike-odds rules``."""

import textwrap

import click

from klondike_odds.cli._options import FORMATS, output_option
from klondike_odds.cli._output import print_csv, print_json, print_notes, print_table
from klondike_odds.cli._streams import say
from klondike_odds.game.rules import PRESETS, Rules, spell


@click.command(short_help="List the presets, or say one game's rules in words.")
@click.argument("rules", required=False)
@output_option([*FORMATS, "toml"], has_tables=True)
@click.option("--toml", is_flag=True, help="Short for --format toml: a rule file to edit.")
def command(rules: str | None, output_format: str, toml: bool) -> None:
    """List the presets, or say one game's rules in words.

    RULES is a preset, a preset with changes (klondike:draw=1,passes=3) or a TOML file.
    """
    from klondike_odds.formats.rules import parse_rules, rule_values, rules_toml
    from klondike_odds.formats.rules_in_words import rules_in_words

    games = list(PRESETS.values()) if rules is None else [parse_rules(rules)]
    if toml or output_format == "toml":
        if rules is None:
            raise click.UsageError("Name the game to print as TOML, as in: rules vegas --toml")
        say(rules_toml(games[0]))
    elif output_format == "json":
        described = [
            {"rules": str(game), "keys": rule_values(game), "words": rules_in_words(game)}
            for game in games
        ]
        print_json({"presets": described} if rules is None else described[0])
    elif output_format == "csv":
        print_csv(
            {"rules": str(game), **{key: spell(value) for key, value in rule_values(game).items()}}
            for game in games
        )
    elif rules is None:
        _print_presets(games)
    elif output_format != "table":
        topics = rules_in_words(games[0]).items()
        print_table(["Topic", "Rule"], topics, title=str(games[0]), left=(0, 1))
    else:
        say(f"{games[0]}\n")
        for topic, words in rules_in_words(games[0]).items():
            say(textwrap.fill(words, 79, initial_indent=f"{topic:15}", subsequent_indent=" " * 15))


def _print_presets(games: list[Rules]) -> None:
    from klondike_odds.formats.rules_in_words import columns_in_brief, stock_in_brief

    print_table(
        ["Preset", "Columns", "Stock", "Build", "Spaces"],
        [
            [game, columns_in_brief(game), stock_in_brief(game), game.build, game.spaces]
            for game in games
        ],
        left=range(5),
    )
    print_notes("For all the rules of one: klondike-odds rules NAME")
