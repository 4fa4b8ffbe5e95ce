package io.coord.server.internal.client;

/** The op codes that a client may send. Any other, including ZooKeeper's internal ones, is rejected. */
final class OpCode {
    static final int CREATE = 1;
    static final int DELETE = 2;
    static final int EXISTS = 3;
    static final int GET_DATA = 4;
    static final int SET_DATA = 5;
    static final int GET_ACL = 6;
    static final int SET_ACL = 7;
    static final int GET_CHILDREN = 8;
    static final int SYNC = 9;
    static final int PING = 11;
    static final int GET_CHILDREN2 = 12;
    static final int MULTI = 14;
    static final int CREATE2 = 15;
    static final int RECONFIG = 16;
    static final int CHECK_WATCHES = 17;
    static final int REMOVE_WATCHES = 18;
    static final int CREATE_CONTAINER = 19;
    static final int CREATE_TTL = 21;
    static final int MULTI_READ = 22;
    static final int AUTH = 100;
    static final int SET_WATCHES = 101;
    static final int SASL = 102;
    static final int GET_EPHEMERALS = 103;
    static final int GET_ALL_CHILDREN_NUMBER = 104;
    static final int SET_WATCHES2 = 105;
    static final int ADD_WATCH = 106;
    static final int WHO_AM_I = 107;
    static final int CLOSE_SESSION = -11;

    /** Valid only inside a multi. */
    static final int CHECK = 13;

    /** Marks a failed operation of a multi, and the end of its operations. */
    static final int ERROR = -1;

    private OpCode() {}

    static boolean restoresWatches(int opCode) {
        return opCode == SET_WATCHES || opCode == SET_WATCHES2;
    }

    static boolean setsOneWatch(int opCode) {
        return opCode == EXISTS
                || opCode == GET_DATA
                || opCode == GET_CHILDREN
                || opCode == GET_CHILDREN2
                || opCode == ADD_WATCH;
    }

    static boolean isWrite(int opCode) {
        return switch (opCode) {
            case CREATE,
                    CREATE2,
                    CREATE_CONTAINER,
                    CREATE_TTL,
                    DELETE,
                    SET_DATA,
                    SET_ACL,
                    MULTI,
                    RECONFIG,
                    CLOSE_SESSION -> true;
            default -> false;
        };
    }

    /** Returns the abbreviation that the {@code cons} command shows for a connection's last request. */
    static String getShortName(int opCode) {
        return switch (opCode) {
            case 0 -> "SESS";
            case CREATE, CREATE2, CREATE_CONTAINER, CREATE_TTL -> "CREA";
            case DELETE -> "DELE";
            case EXISTS -> "EXIS";
            case GET_DATA -> "GETD";
            case SET_DATA -> "SETD";
            case GET_ACL -> "GETA";
            case SET_ACL -> "SETA";
            case GET_CHILDREN, GET_CHILDREN2 -> "GETC";
            case PING -> "PING";
            case MULTI -> "MULT";
            case MULTI_READ -> "MLTR";
            case SET_WATCHES, SET_WATCHES2 -> "SETW";
            case ADD_WATCH -> "ADDW";
            default -> "NA";
        };
    }
}
