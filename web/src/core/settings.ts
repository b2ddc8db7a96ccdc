const STORAGE_KEY = 'buildprof.settings';

export interface Settings {
  theme: 'system' | 'light' | 'dark';
  perfettoUrl: string;
  sidebar: boolean;
}

export const DEFAULT_SETTINGS: Readonly<Settings> = {
  theme: 'system',
  perfettoUrl: 'https://ui.perfetto.dev',
  sidebar: true,
};

function stored(): Partial<Settings> {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY) ?? '{}') as Partial<Settings>;
  } catch {
    return {};
  }
}

export const settings: Readonly<Settings> = {...DEFAULT_SETTINGS, ...stored()};

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

export function currentTheme(): 'light' | 'dark' {
  if (settings.theme !== 'system') return settings.theme;
  return systemIsDark.matches ? 'dark' : 'light';
}

/** For changes from outside: the system's theme, and the settings of another tab. */
export function onSettingsChange(listener: () => void): void {
  systemIsDark.addEventListener('change', listener);
  addEventListener('storage', () => {
    Object.assign(settings, DEFAULT_SETTINGS, stored());
    listener();
  });
}

export function changeSettings(changes: Partial<Settings>): void {
  Object.assign(settings, changes);
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify({...stored(), ...changes}));
  } catch {
    // With storage forbidden, settings last as long as the page.
  }
}
