/*
 * The protocol of io.coord.zab.internal.consensus for three members. The module's README.md lists the abstractions.
 *
 * A set of members is a bit mask. A directory id is a single bit, so a set of them is a bit mask too: bit m is the
 * original directory of member m, and bit m + 3 is its directory after the accident. A zxid is an epoch and a log
 * index. Each action is an inline whose first statement is its guard.
 */

/* ---- Bounds. MAX_EPOCH and MAX_INDEX must fit in three bits. ---- */

#ifndef MAX_EPOCH
#define MAX_EPOCH 3
#endif
#ifndef MAX_INDEX
#define MAX_INDEX 3
#endif
/* The voters of the bootstrap membership are the members 0 to BOOTSTRAP_VOTER_COUNT - 1. */
#ifndef BOOTSTRAP_VOTER_COUNT
#define BOOTSTRAP_VOTER_COUNT 3
#endif
/* The member that may lose its directory, or -1 for none. */
#ifndef ACCIDENT_MEMBER
#define ACCIDENT_MEMBER -1
#endif
/* A membership change may lead to any set of at least this many voters. 4 disables changes. */
#ifndef MIN_TARGET_VOTER_COUNT
#define MIN_TARGET_VOTER_COUNT 4
#endif

/* ---- State ---- */

#define MEMBER_COUNT 3
#define FOLLOWER 0 /* FollowerState or LookingState */
#define CANDIDATE 1
#define LEADER 2

/* Every entry holds the QuorumConfig in effect, so the last entry holds the latest config. */
typedef Entry {
    unsigned epoch : 3;
    unsigned voters : 3;
    unsigned incomingVoters : 3; /* empty outside joint consensus */
    unsigned directoryIds : 6
}

typedef Directory {
    unsigned epoch : 3;
    unsigned votedFor : 6; /* the candidate's directory id, or 0 */
    unsigned lastIndex : 3;
    Entry log[MAX_INDEX + 1] /* log[0] holds the bootstrap config */
}

typedef FollowerProgress {
    unsigned directoryId : 6; /* 0 before the first ack */
    unsigned matchIndex : 3;
    unsigned rejoinIndex : 3
}

typedef Member {
    unsigned directoryId : 6;
    unsigned role : 2;
    unsigned preVotes : 6; /* candidate: the directory ids that it knew before it requested votes */
    unsigned votes : 6; /* candidate: the directory ids that voted for it */
    unsigned committedIndex : 3; /* leader */
    unsigned latestConfigIndex : 3; /* leader: the last entry that is not a command */
    FollowerProgress progress[MEMBER_COUNT] /* leader; its own element tracks its own log */
}

Member member[MEMBER_COUNT];
Directory disk[MEMBER_COUNT + 1];
#define BACKUP MEMBER_COUNT /* disk[BACKUP] is an older copy of the directory of ACCIDENT_MEMBER, initially empty */

/* History variables, which only the properties read. */
byte leaderOfEpoch[MAX_EPOCH + 1]; /* a directory id */
byte committedEntryEpoch[MAX_INDEX + 1]; /* the epoch of the entry committed at an index, or 0 */
byte committedInEpoch[MAX_INDEX + 1]; /* the lowest epoch whose leader committed that index */

/* Temporaries of a single step, which are not part of the state. */
hidden byte i, peerId, logIndex, ackedIds, targetVoters, needsEntry;
hidden byte nextVoters, nextIncomingVoters, nextDirectoryIds;
hidden byte oneLeaderPerEpoch, oneCommittedEntryPerIndex, leaderHasCommittedEntries, goalNotReached;

/* ---- Quorums ---- */

#define contains(set, m) (((set) >> (m)) & 1)
#define countMembers(set) (contains(set, 0) + contains(set, 1) + contains(set, 2))
#define getMembers(ids) (((ids) | (ids) >> MEMBER_COUNT) & 7)
#define getPossibleIds(set) ((set) | (set) << MEMBER_COUNT)
#define replaceId(ids, id) ((ids) & ~getPossibleIds(getMembers(id)) | (id))
#define ORIGINAL_IDS 7
#define isReplacement(id) ((id) > ORIGINAL_IDS)

#define lastEntry(m) disk[m].log[disk[m].lastIndex]
#define getLastZxid(m) (lastEntry(m).epoch * (MAX_INDEX + 1) + disk[m].lastIndex)
#define getAllVoters(m) (lastEntry(m).voters | lastEntry(m).incomingVoters)

/* The members whose votes or acks, sent from the directories `ids`, count under the latest config of m. */
#if defined(FAULT_COUNT_UNRECORDED_ID)
#define getCountedMembers(m, ids) \
    getMembers((ids) & (lastEntry(m).directoryIds | ~getPossibleIds(getMembers(lastEntry(m).directoryIds))))
#elif defined(FAULT_COUNT_CHANGED_ID)
#define getCountedMembers(m, ids) (getMembers(ids) & getMembers(lastEntry(m).directoryIds))
#else
#define getCountedMembers(m, ids) getMembers((ids) & lastEntry(m).directoryIds)
#endif

#define isMajority(set, voterSet) (2 * countMembers((set) & (voterSet)) > countMembers(voterSet))
#define isQuorum(m, ids) \
    (isMajority(getCountedMembers(m, ids), lastEntry(m).voters) \
        && (lastEntry(m).incomingVoters == 0 || isMajority(getCountedMembers(m, ids), lastEntry(m).incomingVoters)))

/* ---- Properties ---- */

/* Agreement: an epoch has one leader. */
inline checkElection(m) {
    oneLeaderPerEpoch = leaderOfEpoch[disk[m].epoch] == 0;
    assert(oneLeaderPerEpoch);
    leaderOfEpoch[disk[m].epoch] = member[m].directoryId
}

/* Agreement: an index has one committed entry. Since an epoch has one leader, the epoch identifies the entry. */
inline checkCommit(m) {
    for (i : 1 .. member[m].committedIndex) {
        oneCommittedEntryPerIndex = committedEntryEpoch[i] == 0 || committedEntryEpoch[i] == disk[m].log[i].epoch;
        assert(oneCommittedEntryPerIndex);
        committedEntryEpoch[i] = disk[m].log[i].epoch;
        if
        :: committedInEpoch[i] == 0 || committedInEpoch[i] > disk[m].epoch -> committedInEpoch[i] = disk[m].epoch
        :: else
        fi
    }
}

/* Durability: a leader has every entry that was committed in its epoch or an earlier one. */
inline checkDurability() {
    for (peerId : 0 .. MEMBER_COUNT - 1) {
        for (i : 1 .. MAX_INDEX) {
            leaderHasCommittedEntries = (member[peerId].role != LEADER
                || committedInEpoch[i] == 0
                || committedInEpoch[i] > disk[peerId].epoch
                || committedEntryEpoch[i] == disk[peerId].log[i].epoch);
            assert(leaderHasCommittedEntries)
        }
    }
    skip /* Spin rejects a d_step that ends with a loop. */
}

/* With -DGOAL=goal, the search fails on a state that meets the goal, which proves that one is reachable. */
#define COMMIT_AFTER_READMISSION 1
#define COMPLETED_MEMBERSHIP_CHANGE 2
#define ALL_VOTERS_ELECTION_AFTER_ACCIDENT 3
#define ELECTION_OF_READMITTED_MEMBER 4
#define hasRejoinEntry(m) (member[m].progress[ACCIDENT_MEMBER].rejoinIndex != 0)
#ifdef GOAL
#define checkGoal(goal, condition) goalNotReached = !(GOAL == goal && (condition)); assert(goalNotReached)
#else
#define checkGoal(goal, condition) skip
#endif

/* ---- Storage and role transitions ---- */

inline setEntry(d, entryIndex, entryEpoch, entryVoters, entryIncomingVoters, entryDirectoryIds) {
    disk[d].log[entryIndex].epoch = entryEpoch;
    disk[d].log[entryIndex].voters = entryVoters;
    disk[d].log[entryIndex].incomingVoters = entryIncomingVoters;
    disk[d].log[entryIndex].directoryIds = entryDirectoryIds
}

inline copyEntry(source, target, entryIndex) {
    setEntry(target, entryIndex, disk[source].log[entryIndex].epoch, disk[source].log[entryIndex].voters,
        disk[source].log[entryIndex].incomingVoters, disk[source].log[entryIndex].directoryIds)
}

inline truncateAfter(d, keptIndex) {
    for (i : keptIndex + 1 .. MAX_INDEX) {
        setEntry(d, i, 0, 0, 0, 0)
    }
    disk[d].lastIndex = keptIndex
}

inline copyDirectory(source, target) {
    disk[target].epoch = disk[source].epoch;
    disk[target].votedFor = disk[source].votedFor;
    disk[target].lastIndex = disk[source].lastIndex;
    for (i : 1 .. MAX_INDEX) {
        copyEntry(source, target, i)
    }
}

inline resetProgress(m, follower, followerDirectoryId) {
    member[m].progress[follower].directoryId = followerDirectoryId;
    member[m].progress[follower].matchIndex = 0;
    member[m].progress[follower].rejoinIndex = 0
}

inline transitionTo(m, nextRole) {
    member[m].role = nextRole;
    member[m].preVotes = 0;
    member[m].votes = 0;
    member[m].committedIndex = 0;
    member[m].latestConfigIndex = 0;
    for (i : 0 .. MEMBER_COUNT - 1) {
        resetProgress(m, i, 0)
    }
}

/* Makes m a follower. If the epoch of `sender` is later, m advances to it and votes for `sender`. */
inline followSender(m, sender) {
    transitionTo(m, FOLLOWER);
    if
    :: disk[m].epoch < disk[sender].epoch ->
        disk[m].epoch = disk[sender].epoch;
        disk[m].votedFor = member[sender].directoryId
    :: else
    fi
}

/* ---- Commit and replication: LeaderState, FollowerState ---- */

#ifdef FAULT_COMMIT_EARLIER_EPOCH
#define isCommittableByCount(m, entryIndex) true
#else
#define isCommittableByCount(m, entryIndex) (disk[m].log[entryIndex].epoch == disk[m].epoch)
#endif

inline advanceCommittedIndex(m) {
    for (logIndex : member[m].committedIndex + 1 .. disk[m].lastIndex) {
        ackedIds = 0;
        for (i : 0 .. MEMBER_COUNT - 1) {
            ackedIds =
                ackedIds | (member[m].progress[i].matchIndex >= logIndex -> member[m].progress[i].directoryId : 0)
        }
        if
        :: isCommittableByCount(m, logIndex) && isQuorum(m, ackedIds) ->
            printf("member %d commits index %d\n", m, logIndex);
            member[m].committedIndex = logIndex;
            checkGoal(COMMIT_AFTER_READMISSION, hasRejoinEntry(m) && !isQuorum(m, ackedIds & ORIGINAL_IDS));
            checkGoal(COMPLETED_MEMBERSHIP_CHANGE, disk[m].log[logIndex].voters != disk[m].log[0].voters)
        :: else
        fi
    }
    checkCommit(m);
    checkDurability()
}

inline loadLatestConfig(m) {
    nextVoters = lastEntry(m).voters;
    nextIncomingVoters = lastEntry(m).incomingVoters;
    nextDirectoryIds = lastEntry(m).directoryIds
}

/* Appends an entry that holds nextVoters, nextIncomingVoters and those of nextDirectoryIds that belong to voters. */
inline appendEntry(m) {
    disk[m].lastIndex++;
    setEntry(m, disk[m].lastIndex, disk[m].epoch, nextVoters, nextIncomingVoters,
        nextDirectoryIds & getPossibleIds(nextVoters | nextIncomingVoters));
    printf("member %d appends index %d: epoch=%d voters=%d incomingVoters=%d directoryIds=%d\n",
        m, disk[m].lastIndex, disk[m].epoch, nextVoters, nextIncomingVoters, lastEntry(m).directoryIds);
    member[m].progress[m].directoryId = member[m].directoryId;
    member[m].progress[m].matchIndex = disk[m].lastIndex;
    advanceCommittedIndex(m)
}

inline appendConfigEntry(m) {
    member[m].latestConfigIndex = disk[m].lastIndex + 1;
    appendEntry(m)
}

#define hasLogCapacity(m) (disk[m].lastIndex < MAX_INDEX)
#define isEstablished(m) (member[m].role == LEADER && disk[m].log[member[m].committedIndex].epoch == disk[m].epoch)

inline submitCommand(m) {
    isEstablished(m) && hasLogCapacity(m);
    loadLatestConfig(m);
    appendEntry(m)
}

/* One AppendEntries and its ack. The first on a link is a heartbeat; each later one has the first missing entry. */
inline replicate(leader, m) {
    member[leader].role == LEADER && disk[leader].epoch >= disk[m].epoch;
    followSender(m, leader);
    logIndex = 0;
    do
    :: logIndex < disk[leader].lastIndex && disk[m].log[logIndex + 1].epoch == disk[leader].log[logIndex + 1].epoch ->
        logIndex++
    :: else -> break
    od;
    if
    :: member[leader].progress[m].directoryId != member[m].directoryId ->
        resetProgress(leader, m, member[m].directoryId)
    :: member[leader].progress[m].directoryId == member[m].directoryId && logIndex < disk[leader].lastIndex ->
        logIndex++;
        truncateAfter(m, logIndex);
        copyEntry(leader, m, logIndex)
    :: else
    fi;
    printf("member %d acks index %d to member %d\n", m, logIndex, leader);
    member[leader].progress[m].matchIndex = logIndex;
    advanceCommittedIndex(leader)
}

/* ---- Elections: LookingState, CandidateState ---- */

inline startElection(m) {
    disk[m].epoch < MAX_EPOCH;
    transitionTo(m, CANDIDATE);
    disk[m].epoch++;
    disk[m].votedFor = member[m].directoryId;
    member[m].votes = member[m].directoryId;
    /* The most that a pre-vote can have reported: the directories that exist now. */
    member[m].preVotes = member[0].directoryId | member[1].directoryId | member[2].directoryId;
    printf("member %d is a candidate in epoch %d\n", m, disk[m].epoch)
}

/*
 * The code stores a member id in votedFor. It never repeats a vote for the same member's new directory, because that
 * member needs every voter's pre-vote, and the responses advance it to each voter's epoch before its candidacy.
 */
#ifdef FAULT_REPEAT_VOTE_FOR_NEW_DIRECTORY
#define hasVotedFor(m, candidate) contains(getMembers(disk[m].votedFor), candidate)
#else
#define hasVotedFor(m, candidate) (disk[m].votedFor == member[candidate].directoryId)
#endif

inline grantVote(m, candidate) {
    (member[candidate].role == CANDIDATE
        && getLastZxid(candidate) >= getLastZxid(m)
        && (disk[m].epoch < disk[candidate].epoch
            || disk[m].epoch == disk[candidate].epoch && hasVotedFor(m, candidate)));
    followSender(m, candidate);
    member[candidate].votes = replaceId(member[candidate].votes, member[m].directoryId);
    printf("member %d votes for member %d in epoch %d\n", m, candidate, disk[m].epoch)
}

/* A voter whose own directory id does not count cannot win with a quorum. */
#define hasQuorumOfVotes(m) \
    (isQuorum(m, member[m].votes) && (!contains(getAllVoters(m), m) || getCountedMembers(m, member[m].directoryId)))

/*
 * A vote counts here only if its directory existed before the votes were requested. Every other vote is then later than
 * the accident, so no candidate of a later epoch holds a vote from the lost directory.
 */
#ifdef FAULT_COUNT_ID_WITHOUT_PRE_VOTE
#define hasAllVotes(m) ((getAllVoters(m) & ~getMembers(member[m].votes)) == 0)
#else
#define hasAllVotes(m) ((getAllVoters(m) & ~getMembers(member[m].votes & member[m].preVotes)) == 0)
#endif

inline winElection(m) {
    member[m].role == CANDIDATE && hasLogCapacity(m) && (hasQuorumOfVotes(m) || hasAllVotes(m));
    printf("member %d is the leader of epoch %d: votes=%d\n", m, disk[m].epoch, member[m].votes);
    checkElection(m);
    checkGoal(ALL_VOTERS_ELECTION_AFTER_ACCIDENT,
        committedInEpoch[1] != 0 && isReplacement(member[m].directoryId) && !hasQuorumOfVotes(m));
    checkGoal(ELECTION_OF_READMITTED_MEMBER, isReplacement(member[m].directoryId) && !hasAllVotes(m));
    loadLatestConfig(m);
    nextDirectoryIds = (hasAllVotes(m) -> member[m].votes : nextDirectoryIds);
    transitionTo(m, LEADER);
    appendConfigEntry(m)
}

/* ---- Membership changes and readmission: ConfigChangeProposer ---- */

/* Leaves joint consensus, or else enters it if targetVoters is not empty. */
inline advanceMembershipChange(m) {
    if
    :: nextIncomingVoters != 0 ->
        nextVoters = nextIncomingVoters;
        nextIncomingVoters = 0;
        needsEntry = true
    :: nextIncomingVoters == 0 && targetVoters != 0 && targetVoters != nextVoters ->
        for (i : 0 .. MEMBER_COUNT - 1) {
            nextDirectoryIds =
                nextDirectoryIds | (contains(targetVoters & ~nextVoters, i) -> member[m].progress[i].directoryId : 0)
        }
#ifdef FAULT_SKIP_JOINT_CONSENSUS
        nextVoters = targetVoters;
#else
        nextIncomingVoters = targetVoters;
#endif
        needsEntry = true
    :: else
    fi
}

#define needsDirectoryIdUpdate(id) ((id) & getPossibleIds(nextVoters | nextIncomingVoters) & ~nextDirectoryIds)

#ifdef FAULT_READMIT_WITHOUT_REJOIN_ENTRY
#define hasReachedRejoinIndex(m, follower) (member[m].progress[follower].matchIndex == disk[m].lastIndex)
#else
#define hasReachedRejoinIndex(m, follower) \
    (member[m].progress[follower].rejoinIndex != 0 \
        && member[m].progress[follower].rejoinIndex <= member[m].committedIndex \
        && member[m].progress[follower].rejoinIndex <= member[m].progress[follower].matchIndex)
#endif

/* Records a voter's new directory id once the others have committed a new entry and the voter has replicated it. */
inline advanceReadmission(m) {
    for (peerId : 0 .. MEMBER_COUNT - 1) {
        if
        :: needsDirectoryIdUpdate(member[m].progress[peerId].directoryId) ->
            if
            :: hasReachedRejoinIndex(m, peerId) ->
                nextDirectoryIds = replaceId(nextDirectoryIds, member[m].progress[peerId].directoryId);
                needsEntry = true
            :: !hasReachedRejoinIndex(m, peerId) && member[m].progress[peerId].rejoinIndex == 0 ->
                member[m].progress[peerId].rejoinIndex = disk[m].lastIndex + 1;
                needsEntry = true
            :: else
            fi
        :: else
        fi
    }
}

#define isLatestConfigCommitted(m) (member[m].committedIndex >= member[m].latestConfigIndex)

/* pendingVoters is the set of voters of a requested membership change, or empty. */
inline proposeNextConfig(m, pendingVoters) {
    (member[m].role == LEADER && isLatestConfigCommitted(m) && hasLogCapacity(m)
        && (pendingVoters == 0 || countMembers(pendingVoters) >= MIN_TARGET_VOTER_COUNT));
    targetVoters = pendingVoters;
    needsEntry = false;
    loadLatestConfig(m);
    advanceMembershipChange(m);
    advanceReadmission(m);
    if
    :: needsEntry -> appendConfigEntry(m)
    :: else
    fi
}

/* ---- The accident ---- */

#define canLoseDirectory(m) (m == ACCIDENT_MEMBER && !isReplacement(member[m].directoryId))

inline takeBackup(m) {
    canLoseDirectory(m);
    copyDirectory(m, BACKUP);
    printf("member %d is backed up\n", m)
}

/*
 * Puts the backup back under a new directory id. Without an earlier takeBackup, this wipes the directory. A single
 * voter is exempt, because it has the only copy of its entries.
 */
inline loseDirectory(m) {
    canLoseDirectory(m) && countMembers(lastEntry(m).voters) > 1;
    copyDirectory(BACKUP, m);
    member[m].directoryId = 1 << (m + MEMBER_COUNT);
    transitionTo(m, FOLLOWER);
    printf("member %d restarts with a new directory id: epoch=%d lastIndex=%d\n", m, disk[m].epoch, disk[m].lastIndex);
    /* Clearing the backup merges the states that differ only in it. */
    disk[BACKUP].epoch = 0;
    disk[BACKUP].votedFor = 0;
    truncateAfter(BACKUP, 0)
}

/* ---- Processes ---- */

proctype Replica(byte self) {
end:
    do
    :: d_step { startElection(self) }
    :: d_step { grantVote(self, (self + 1) % MEMBER_COUNT) }
    :: d_step { grantVote(self, (self + 2) % MEMBER_COUNT) }
    :: d_step { winElection(self) }
    :: d_step { submitCommand(self) }
    :: d_step { replicate(self, (self + 1) % MEMBER_COUNT) }
    :: d_step { replicate(self, (self + 2) % MEMBER_COUNT) }
    :: d_step { proposeNextConfig(self, 0) }
    :: d_step { proposeNextConfig(self, 1) }
    :: d_step { proposeNextConfig(self, 2) }
    :: d_step { proposeNextConfig(self, 3) }
    :: d_step { proposeNextConfig(self, 4) }
    :: d_step { proposeNextConfig(self, 5) }
    :: d_step { proposeNextConfig(self, 6) }
    :: d_step { proposeNextConfig(self, 7) }
    :: d_step { takeBackup(self) }
    :: d_step { loseDirectory(self) }
    od
}

init {
    byte m;
    atomic {
        for (m : 0 .. MEMBER_COUNT - 1) {
            member[m].directoryId = 1 << m;
            disk[m].log[0].voters = (1 << BOOTSTRAP_VOTER_COUNT) - 1;
            run Replica(m)
        }
    }
}
