# Largest remainders by group size, with the best scores first inside each group.
#
#     fairaxioms check --command "perl examples/quota.pl"

use strict;
use warnings;
use JSON::PP;

$| = 1;    # Send each answer at once.

while (my $line = <STDIN>) {
    my $problem = decode_json($line);
    my ($k, @rows) = ($problem->{k}, @{ $problem->{rows} });

    my (%members, %places, %remainder);
    push @{ $members{ $_->{group} } }, $_ for @rows;
    my $left = $k;
    for my $group (keys %members) {
        my $claim = $k * @{ $members{$group} };
        $left -= $places{$group} = int($claim / @rows);
        $remainder{$group} = $claim % @rows;
    }
    my @groups = sort { $remainder{$b} <=> $remainder{$a} or $a cmp $b } keys %members;
    $places{$_}++ for @groups[ 0 .. $left - 1 ];

    my @winners;
    for my $group (@groups) {
        my @ranked = sort { $b->{score} <=> $a->{score} } @{ $members{$group} };
        push @winners, map { $_->{id} } @ranked[ 0 .. $places{$group} - 1 ];
    }
    print encode_json(\@winners), "\n";
}
