package io.coord.testkit.architecture;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Objects;
import java.util.stream.Stream;

/** Lists what code outside a type's package can use of it. */
final class ApiSignatures {
    private ApiSignatures() {}

    static boolean isAccessible(Class<?> type) {
        return isAccessible(type.getModifiers())
                && (type.getEnclosingClass() == null || isAccessible(type.getEnclosingClass()));
    }

    /** Returns the declaration of {@code type}, of each supertype and of each accessible member, with qualified names. */
    static Stream<String> listDeclarations(Class<?> type) {
        Stream<String> supertypes = Stream.concat(
                        Stream.of(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
                .filter(Objects::nonNull)
                .filter(supertype -> supertype != Object.class)
                .map(Type::getTypeName)
                .map("extends "::concat);
        Stream<String> members = Stream.<Member[]>of(
                        type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods())
                .flatMap(Stream::of)
                .filter(member -> isAccessible(member.getModifiers()) && !member.isSynthetic())
                .map(ApiSignatures::formatMember);
        return Stream.of(Stream.of(type.toGenericString()), supertypes, members).flatMap(declarations -> declarations);
    }

    /** Returns one line per declaration: the qualified name of {@code type}, then the declaration with simple names. */
    static Stream<String> listSignatures(Class<?> type) {
        return listDeclarations(type)
                .map(declaration -> type.getName() + ": " + declaration.replaceAll("\\b([a-z]\\w*\\.)+(?=[A-Z])", ""))
                .map(line -> line.replace('$', '.').replaceAll(",(?! )", ", "));
    }

    private static boolean isAccessible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    /** Omits the declaring class, and {@code synchronized}, which is an implementation detail. */
    private static String formatMember(Member member) {
        String declaration = switch (member) {
            case Method method -> method.toGenericString();
            case Constructor<?> constructor -> constructor.toGenericString();
            case Field field -> field.toGenericString();
            default -> throw new IllegalArgumentException("unknown kind of member: " + member);
        };
        return declaration
                .replace(" " + member.getDeclaringClass().getName() + "." + member.getName(), " " + member.getName())
                .replace("synchronized ", "");
    }
}
